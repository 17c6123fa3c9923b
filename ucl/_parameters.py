"""Every setting's default, range, title and explanation. Estimators, commands, links and pages read them here.

This module imports no library, so that `ucl --help` starts at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Setting(Generic[T]):
    name: str
    default: T
    title: str
    explanation: str


@dataclass(frozen=True, kw_only=True)
class Choice(Setting[str]):
    options: Mapping[str, str]
    """Each option's title, by its name."""

    def checked(self, value: str) -> str:
        if value not in self.options:
            raise ValueError(f"{self.name} must be one of {', '.join(map(repr, self.options))}; got {value!r}.")
        return value


@dataclass(frozen=True)
class Axis:
    """Something that a study varies, with the values that it usually tries."""

    name: str
    label: str
    values: tuple[Any, ...]
    symbol: str = ""
    is_logarithmic: bool = False
    titles: Mapping[Any, str] = field(default_factory=dict, hash=False)
    """For values that are names."""

    @property
    def short_label(self) -> str:
        return self.symbol or self.label

    def describe(self, value: Any) -> str:
        return f"{value:g}" if isinstance(value, float) else self.titles.get(value, str(value))


@dataclass(frozen=True, kw_only=True)
class Parameter(Setting[T]):
    """A number. Its range is that of its slider, link and flag; an estimator may accept more."""

    symbol: str = ""
    low: float
    high: float
    step: float
    sweep: tuple[float, ...] = ()
    """The values that a sensitivity study tries."""
    stops: tuple[float, ...] = ()
    """The slider's positions, where they are not evenly spaced."""

    @property
    def label(self) -> str:
        return f"{self.symbol} · {self.title}" if self.symbol else self.title.capitalize()

    @property
    def number_type(self) -> type:
        return type(self.step)

    @property
    def axis(self) -> Axis:
        return Axis(self.name, self.label, self.sweep, self.symbol, is_logarithmic=bool(self.stops))


N_NEIGHBORS = Parameter(
    name="n_neighbors", symbol="k", title="neighbours", default=10, low=1, high=50, step=1,
    explanation="How many nearest rows each row listens to. Changes the graph and everything after it.",
    sweep=(1, 3, 5, 10, 20, 35, 50),
)  # fmt: skip
SIGMA = Parameter(
    name="sigma", symbol="σ", title="bandwidth", default=1.0, low=0.02, high=4.0, step=0.01,
    explanation="How far similarity reaches, as a multiple of the mean distance between rows. Small values leave only "
    "the nearest neighbour a voice. Changes the graph, the spectral clustering and everything after.",
    sweep=(0.02, 0.05, 0.1, 0.3, 1.0, 2.0, 4.0),
    stops=(0.02, 0.03, 0.04, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 4.0),
)  # fmt: skip
BETA = Parameter(
    name="beta", symbol="β", title="trust in neighbours", default=0.95, low=0.0, high=0.99, step=0.01,
    explanation="The share of a row's confidence that comes from its neighbours in each round. 0 turns propagation "
    "off. Changes the confidences and everything after.",
    sweep=(0.0, 0.25, 0.5, 0.7, 0.85, 0.95, 0.99),
)  # fmt: skip
TAU_HIGH = Parameter(
    name="tau_high", symbol="τh", title="positive above", default=0.6, low=0.0, high=1.0, step=0.01,
    explanation="A row is positive (P) for a class when its confidence is above this. Changes the partitions and "
    "everything after.",
    sweep=(0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
)  # fmt: skip
TAU_LOW = Parameter(
    name="tau_low", symbol="τl", title="negative below", default=0.2, low=0.0, high=1.0, step=0.01,
    explanation="A row is negative (N) for a class when its confidence is below this; between the cuts it is "
    "uncertain (U). It can't pass τh. Changes the partitions and everything after.",
    sweep=(0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6),
)  # fmt: skip
ALPHA = Parameter(
    name="alpha", symbol="α", title="weight of U", default=0.5, low=0.0, high=1.0, step=0.01,
    explanation="Multiplies the distances to uncertain prototypes. Changes the features and the classifier; no "
    "prototype moves.",
    sweep=(0.0, 0.05, 0.1, 0.2, 0.5, 0.75, 1.0),
)  # fmt: skip
RHO = Parameter(
    name="rho", symbol="ρ", title="prototypes per row", default=0.2, low=0.02, high=1.0, step=0.01,
    explanation="How many prototypes a region gets, as a share of its rows. Changes the prototypes and everything "
    "after.",
    sweep=(0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6),
)  # fmt: skip
RIDGE = Parameter(
    name="ridge", symbol="ridge", title="smoothing", default=0.05, low=0.0008, high=3.2, step=0.0001,
    explanation="How strongly the classifier is kept from bending to single rows. A larger ridge leaves it fewer "
    "effective parameters. Changes only the classifier.",
    sweep=(0.003, 0.0125, 0.025, 0.05, 0.1, 0.2, 0.8),
    stops=(0.0008, 0.0016, 0.003, 0.006, 0.0125, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2),
)  # fmt: skip
AUTO = "auto"
"""The ridge that a classifier chooses for itself, from its training rows."""

AMBIGUOUS_SHARE = Parameter(
    name="p", symbol="p", title="share of ambiguous rows", default=1.0, low=0.0, high=1.0, step=0.05,
    explanation="The share of rows that get false candidates.",
    sweep=(0.1, 0.3, 0.5, 0.7, 0.9, 1.0),
)  # fmt: skip
FALSE_CANDIDATES = Parameter(
    name="r", symbol="r", title="false candidates", default=1, low=1, high=20, step=1,
    explanation="How many false candidates an ambiguous row gets.",
    sweep=(1, 2, 3, 4),
)  # fmt: skip
EPSILON: Parameter[float | None] = Parameter(
    name="epsilon", symbol="ε", title="co-occurrence", default=None, low=0.0, high=1.0, step=0.05,
    explanation="The chance that a row's one false candidate is its class's fixed partner.",
    sweep=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9),
)  # fmt: skip
FLIP: Parameter[float | None] = Parameter(
    name="q", symbol="q", title="flip probability", default=None, low=0.0, high=1.0, step=0.05,
    explanation="The chance that each wrong class is a candidate, independently of the others.",
    sweep=(0.1, 0.2, 0.3, 0.5, 0.7),
)  # fmt: skip
NOISE = Parameter(
    name="noise", symbol="η", title="missing true labels", default=0.0, low=0.0, high=0.9, step=0.05,
    explanation="The share of rows whose candidates lack the true label.",
    sweep=(0.0, 0.1, 0.2, 0.3, 0.4),
)  # fmt: skip
IMBALANCE = Parameter(
    name="imbalance", symbol="γ", title="imbalance", default=1.0, low=1.0, high=200.0, step=1.0,
    explanation="Thins the training rows into a long tail. The largest class keeps all of its rows, and the smallest "
    "one in γ. The test rows stay as they are.",
    sweep=(1.0, 5.0, 20.0, 100.0),
    stops=(1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0),
)  # fmt: skip
TRAIN_SIZE = Parameter(
    name="train_size", title="training rows", default=0, low=50, high=1000, step=50,
    explanation="How many rows each draw trains on. The other 2,000 or more are its test set.",
    sweep=(100, 250, 500, 1000),
)  # fmt: skip
"""0 stands for the dataset's own way: its own number of rows, or else cross-validation."""
OVERLAP = Parameter(
    name="overlap", title="overlap", default=0.3, low=0.0, high=1.0, step=0.05,
    explanation="How far the generated classes run into each other.",
    sweep=(0.1, 0.3, 0.5, 0.7, 0.9),
)  # fmt: skip
SEED = Parameter(
    name="seed", title="seed", default=0, low=0, high=1_000_000, step=1,
    explanation="Draws the candidates, the folds and the clustering.",
)  # fmt: skip
N_FOLDS = Parameter(
    name="n_folds", title="folds", default=10, low=2, high=20, step=1,
    explanation="Into how many parts cross-validation cuts the rows, unless the data brings folds. For data with a "
    "large test set, how many training sets are drawn.",
)  # fmt: skip
LIFT_RATIO = Parameter(
    name="lift_ratio", symbol="r", title="prototypes per row", default=0.1, low=0.01, high=0.5, step=0.01,
    explanation="As a share of the label's smaller side; UCL's ρ.",
)  # fmt: skip

PREPROCESSING = Choice(
    name="preprocessing",
    title="Preprocessing",
    default="auto",
    options={"auto": "Automatic", "none": "None", "standardize": "Standardize", "unit": "Standardize + unit rows"},
    explanation="Fitted on each fold's training rows. Automatic adds unit rows from 8 features up; they ruin data "
    "with fewer.",
)
CLUSTERING = Choice(
    name="clustering",
    title="Clustering",
    default="spectral",
    options={"spectral": "Spectral", "kmeans": "k-means"},
    explanation="How a region's rows are grouped into prototypes.",
)
SOLVER = Choice(
    name="solver",
    title="Solver",
    default="auto",
    options={"auto": "Automatic", "exact": "Exact"},
    explanation="The automatic solver takes shortcuts that depend on the data's size; the exact one takes none.",
)
SELECT_BY = Choice(
    name="select_by",
    title="Select by",
    default="covering",
    options={"covering": "Covering rate", "approximated": "Approximated accuracy", "oracle": "True labels (oracle)"},
    explanation="How tuning judges a setting on validation rows. Only the oracle sees their true labels.",
)
LOOK_ALIKE = Setting(
    name="look_alike",
    title="Look-alike",
    default=False,
    explanation="False candidates are the wrong classes that a row most resembles.",
)
EQUAL_PROTOTYPES = Setting(
    name="equal_prototypes",
    title="Same number of prototypes",
    default=False,
    explanation="Every strategy gets as many prototypes for each class as P/U/N does, so only where they lie differs.",
)
BLEND = Setting(
    name="blend",
    title="Blend with plain features",
    default=True,
    explanation="UCL+ scores a class on its label-specific features and on the plain ones, and takes the mean.",
)
COOCCURRENCE = Setting(
    name="cooccurrence",
    title="Co-occurrence",
    default=True,
    explanation="UCL+ favours the candidate that best explains the rest of its set.",
)
LEAVE_OUT = Setting(
    name="leave_out",
    title="Leave each row out",
    default=True,
    explanation="Jury lets only the other rows judge a row, so that a wrong guess can't vote for itself.",
)
BALANCE = Setting(
    name="balance",
    title="Protect rare classes",
    default=True,
    explanation="Where some classes usually come together, Jury keeps the common one from swallowing the rare one.",
)
ADAPT_KERNEL = Setting(
    name="adapt_kernel",
    title="Adapt the kernel",
    default=True,
    explanation="Jury gives the nearest rows more say, as far as that makes the candidate sets more predictable.",
)


def _by_name(*parameters: Parameter[Any]) -> dict[str, Parameter[Any]]:
    return {parameter.name: parameter for parameter in parameters}


STAGE_PARAMETERS = _by_name(N_NEIGHBORS, SIGMA, BETA, TAU_HIGH, TAU_LOW, ALPHA, RHO)
MODEL_PARAMETERS = STAGE_PARAMETERS | _by_name(RIDGE)
LABEL_PARAMETERS = _by_name(AMBIGUOUS_SHARE, FALSE_CANDIDATES, EPSILON, FLIP, NOISE)
PARAMETERS = MODEL_PARAMETERS | LABEL_PARAMETERS
"""Those that a study can sweep."""
JURY_SWITCHES = (LEAVE_OUT, BALANCE, ADAPT_KERNEL)
SLIDERS = PARAMETERS | _by_name(OVERLAP, IMBALANCE)

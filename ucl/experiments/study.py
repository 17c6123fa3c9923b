"""A study as one value: which models are fitted to which data, how often, and what they are measured against."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from typing import Any

from ucl._formats.words import enumerated
from ucl._parameters import Axis
from ucl.datasets.record import Dataset
from ucl.trials.metrics import METRICS
from ucl.trials.preparation import open_source
from ucl.trials.specs import DataSpec as DataSpec
from ucl.trials.specs import ModelSpec as ModelSpec
from ucl.trials.specs import Splits as Splits
from ucl.trials.specs import is_tuned_by_oracle
from ucl.trials.trial import Trial


class Analysis(StrEnum):
    DIFFERENCES = "differences"
    ATTRIBUTION = "attribution"
    IMPORTANCE = "importance"


@dataclass(frozen=True)
class Variant:
    """One model on one dataset, under a name.

    Attributes
    ----------
    name : str
        What the study's `reference` may call it. No two variants of a group have the same.
    data : DataSpec
        The dataset, and how its candidates are made.
    model : ModelSpec
        The method and its parameters.
    title : str
        What tables call the model; by default, `name`.
    source : Dataset or None
        Your own data. With None, `data.dataset` names a built-in dataset or a file.
    group : str
        Variants are compared only within a group, which by default is their dataset.
    place : tuple
        Its value on each of the study's `axes`.
    base : str
        The variant that its difference is measured from, if that is not the study's `reference`.
    only_split : tuple of (int, int) or None
        If given, it is fitted only under this seed, and on this fold or draw.
    at_first : float or None
        In a study that checks another's differences, the difference that is being checked.

    References
    ----------
    docs/experiments.md describes studies.

    Examples
    --------
    >>> from ucl.experiments import DataSpec, ModelSpec, Variant
    >>> Variant("few prototypes", DataSpec("glass"), ModelSpec.of("ucl", rho=0.02)).group
    'glass'
    """

    name: str
    data: DataSpec
    model: ModelSpec
    _: KW_ONLY
    title: str = ""
    source: Dataset | None = field(default=None, compare=False, repr=False)
    group: str = ""
    place: tuple[Any, ...] = ()
    base: str = ""
    only_split: tuple[int, int] | None = None
    at_first: float | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.data, DataSpec) and isinstance(self.model, ModelSpec)):
            raise ValueError('Write a variant as Variant("small", DataSpec("glass"), ModelSpec.of("ucl", rho=0.02)).')
        if self.source is not None and not self.data.dataset:
            object.__setattr__(self, "data", self.data.with_changes(dataset=self.source.name))
        object.__setattr__(self, "title", self.title or self.name)
        object.__setattr__(self, "group", self.group or self.data.dataset)


@dataclass(frozen=True)
class Study:
    """What to fit, and what to ask of the fits. `run` fits it.

    Attributes
    ----------
    variants : sequence of Variant
        The models and their data. Those of one group are tested on the same rows.
    reference : str
        The name of the variant that differences are measured from; by default, the first's.
    measure : str
        A measure that `compare` returns, such as "disambiguation" or "tail_accuracy". By default it is the accuracy,
        or the covering rate if some data has no true labels.
    splits : Splits
        The folds or draws, and the seeds.
    name : str
        What its result file calls it, such as "compare" or "sweep".
    question : str
        What it asks, up to the words "on" and the data, as in "Which method is best".
    axes : sequence
        The parameters or conditions along which its variants lie. One gives curves, and two a heat map.
    analysis : {"differences", "attribution", "importance"}
        The function that turns its results into its finding.
    details : sequence of str
        Further measures for its table. With "seconds" among them, no fit shares any work with another.
    caveats : sequence of str
        What a reader must know of its design. They go wherever its finding goes.
    origin : sequence of str
        The address, command or call that repeats it.

    References
    ----------
    docs/experiments.md describes studies.

    Examples
    --------
    >>> from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, differences, run
    >>> variants = [Variant(name, DataSpec("wine"), ModelSpec.of(name)) for name in ("sure", "pl-knn")]
    >>> differences(run(Study(variants, "sure", "accuracy", Splits(n_folds=3)))).table["method"].tolist()
    ['sure', 'pl-knn']
    """

    variants: Sequence[Variant]
    reference: str = ""
    measure: str = ""
    splits: Splits = field(default_factory=Splits)
    _: KW_ONLY
    name: str = "compare"
    question: str = ""
    axes: Sequence[Axis] = ()
    analysis: str = Analysis.DIFFERENCES
    details: Sequence[str] = ()
    caveats: Sequence[str] = ()
    origin: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("variants", "axes", "details", "caveats", "origin"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        names = list(dict.fromkeys(variant.name for variant in self.variants))
        if not names:
            raise ValueError("There is nothing to run. Give at least one dataset, and values with τl at most τh.")
        if len({(variant.group, variant.name) for variant in self.variants}) < len(self.variants):
            raise ValueError("Two variants on one dataset have the same name. Name them apart.")
        if self.reference and self.reference not in names:
            raise ValueError(f"The reference {self.reference!r} was not run. Choose from {', '.join(names)}.")
        if unknown := {*self.details, self.measure} - {*METRICS, ""}:
            raise ValueError(f"There is no measure {unknown.pop()!r}. Choose from {', '.join(METRICS)}.")
        if any(len(variant.place) != len(self.axes) for variant in self.variants):
            raise ValueError("A variant's place must have one value for each of the study's axes.")
        object.__setattr__(self, "reference", self.reference or names[0])
        object.__setattr__(self, "analysis", Analysis(self.analysis))


def source_of(variant: Variant, splits: Splits, seed: int | None = None) -> Dataset:
    """Return the variant's data. A generator makes new rows under each seed, but draws all come from one pool."""
    if variant.source is not None:
        return variant.source
    is_first = seed is None or variant.data.train_size
    return open_source(variant.data.dataset, variant.data, splits.seeds[0] if is_first else seed or 0)


def trial_of(variant: Variant, splits: Splits, seed: int) -> Trial:
    return Trial(source_of(variant, splits, seed), variant.data, variant.model, splits, seed)


def is_timed(study: Study) -> bool:
    return "seconds" in study.details


def is_check(study: Study) -> bool:
    """Return whether the study checks the differences that another has found."""
    return any(variant.at_first is not None for variant in study.variants)


def bases_of(study: Study) -> list[int | None]:
    """Return the position of the variant that each one is measured from; None if its group lacks that."""
    positions = {(variant.group, variant.name): position for position, variant in enumerate(study.variants)}
    return [positions.get((variant.group, variant.base or study.reference)) for variant in study.variants]


def references_of(study: Study) -> dict[str, str]:
    """Return the titles of the variants that can be the reference, by their names."""
    has_titles = len({variant.title for variant in study.variants}) > 1
    return {variant.name: variant.title if has_titles else variant.name for variant in study.variants}


def from_reference(study: Study, name: str) -> Study:
    """Return the study with all its differences measured from this variant."""
    return replace(study, reference=name, variants=[replace(variant, base="") for variant in study.variants])


def caveats_of(study: Study) -> list[str]:
    """Return those of the study's design, and of its methods."""
    of_methods = [variant.model.method.caveat for variant in study.variants]
    oracles = dict.fromkeys(variant.title for variant in study.variants if is_tuned_by_oracle(variant.model))
    warning = (
        f"Oracle: true labels chose the settings of {enumerated(oracles)}, which no real use allows." if oracles else ""
    )
    return list(filter(None, dict.fromkeys([*study.caveats, *of_methods, warning])))


def describe_place(axes: Sequence[Axis], place: Sequence[Any]) -> str:
    return ", ".join(f"{axis.short_label} = {axis.describe(value)}" for axis, value in zip(axes, place, strict=True))

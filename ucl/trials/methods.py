"""The methods on offer. To add one to the project, add an entry to `METHODS`; a user's estimator becomes one too."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import ucl
from ucl._parameters import BLEND, COOCCURRENCE, JURY_SWITCHES, RIDGE, Axis, Setting
from ucl._runtime.lazy import lazy

USUAL_WIDTH = 3
"""Stands for any number of features above two. Only for 2-D data do some methods have other defaults."""


class Family(NamedTuple):
    title: str
    explanation: str
    example: str
    """The name of the method that stands for it."""


AVERAGING = Family("Averaging", "Trust every candidate equally.", "pl-knn")
IDENTIFICATION = Family("Identification", "Guess the true labels, learn from them, and guess again.", "jury")
GRAPH = Family("Graph", "Let similar rows agree on their labels.", "ipal")
LOSS = Family("Loss", "Train a network on a loss that is made for sets.", "proden")
FEATURE_LEARNING = Family("Feature learning", "Find features in which the classes lie apart.", "ucl")
FAMILIES = (AVERAGING, IDENTIFICATION, GRAPH, LOSS, FEATURE_LEARNING)


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    """Its name in flags, links and result files."""
    title: str
    estimator: Callable[[int], Any]
    """Returns its estimator, at its defaults for this number of features. Fits work on copies of that."""
    seconds: Callable[[float, int, int], float]
    """A rough time for one fit on two cores, from thousands of rows, features and classes."""
    family: Family | None = None
    explanation: str = ""
    reference: str = ""
    classifier: str = ""
    """For a method on UCL's features, the one that is its classifier on the plain features."""
    caveat: str = ""
    axes: tuple[Axis, ...] = ()
    """Its estimator's arguments that are worth sweeping. Tuning tries the first."""
    switches: tuple[Setting[bool], ...] = ()
    """The settings that turn its parts on and off."""
    has_ridge: bool = False
    """Whether the ridge's slider and flag act on it."""
    takes_votes: bool = False
    """Whether its `fit` accepts counts of votes as a third argument."""
    is_calibrated: bool = False
    """Whether its probabilities can be taken at their word."""
    judges_out_of_sample: bool = False
    """Whether its classifier has `held_out_proba_`: what the other rows make of each training row."""
    fingerprint: str = ""
    """Empty for a built-in method. It differs between any two of users' that might give different results."""
    like: "Method | None" = None
    """For a user's pipeline that ends in one of our estimators, the built-in method whose usual values suit it."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Method) and (self.name, self.fingerprint) == (other.name, other.fingerprint)

    def __hash__(self) -> int:
        return hash((self.name, self.fingerprint))

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A built-in method travels to another process by its name."""
        return super().__reduce_ex__(protocol) if self.fingerprint else (method_called, (self.name,))

    def defaults(self, n_features: int = USUAL_WIDTH) -> dict[str, Any]:
        """Return its estimator's parameters, by scikit-learn's paths."""
        return self._defaults[n_features >= USUAL_WIDTH]

    @lazy
    def _defaults(self) -> list[dict[str, Any]]:
        from ucl.models.foreign import parameters_of  # here, so that the command line starts without scikit-learn

        return [parameters_of(self.estimator(width)) for width in (USUAL_WIDTH - 1, USUAL_WIDTH)]

    @property
    def has_stages(self) -> bool:
        """Whether it runs UCL's stages before its classifier."""
        return bool(self.classifier)


def _search_seconds(n: float, d: int) -> float:
    return n * n * (0.002 + d * 3e-5)


def _ucl_seconds(n: float, d: int, classes: int) -> float:
    search = min(_search_seconds(n, d) / 3, n * (0.12 + d / 10_000))  # a long search is approximate, and linear in n
    return 0.02 + search + n * classes * (0.01 if n < 2 else 0.015)


def _reducer_seconds(n: float, d: int, classes: int) -> float:
    return 0.1 + n + 70 * _search_seconds(n, classes) + (d / 400) ** 3


def _jury_seconds(n: float, d: int, classes: int) -> float:
    landmarks = min(n, max(min(100 / n, 1.5), 0.5))
    per_row = landmarks * (0.07 * landmarks + 0.001 * classes + 5e-5 * d) + 0.002 * classes
    return 0.02 + n * per_row + 0.08 * (n - landmarks)


def _axis(name: str, title: str, *values: float) -> Axis:
    return Axis(name, title, values, is_logarithmic=values[0] > 0 and values[-1] / values[0] >= 100)


_NEIGHBOURS = _axis("n_neighbors", "Neighbours", 1, 3, 5, 10, 20, 35, 50)
_RIDGE = replace(RIDGE.axis, values=(0.005, 0.02, 0.05, 0.2, 0.5, 2.0))
_SURE_AXES = (_RIDGE, _axis("guidance", "Push for the best candidate", 0.0, 0.1, 0.3, 0.5, 1.0))
_SVM_AXES = (_axis("regularization", "Regularization", 0.001, 0.01, 0.1, 1.0, 10.0),)
_IPAL_AXES = (_NEIGHBOURS, _axis("alpha", "Trust in neighbours", 0.0, 0.5, 0.7, 0.85, 0.95, 0.99))
_PLLE_AXES = (
    _axis("fit_weight", "Weight of errors", 0.1, 0.3, 1.0, 3.0, 10.0),
    _axis("margin_weight", "Weight of the margin", 0.0, 0.3, 1.0, 3.0),
)
_CENDA_AXES = (
    _axis("cenda__mu", "Whitening", 0.0, 0.1, 0.5, 0.9),
    _axis("cenda__threshold", "Dependence kept", 0.8, 0.9, 0.99, 0.999),
)
_DELIN_AXES = (_axis("delin__ratio", "Directions per class", 0.2, 0.4, 0.6, 0.8, 1.0),)
_JURY_AXES = (_RIDGE, _axis("sharpness", "Sharpness", 1.0, 2.0, 4.0, 6.0, 9.0, 14.0))
_NETWORK_AXES = (
    _axis("weight_decay", "Weight decay", 0.0001, 0.001, 0.01, 0.1),
    _axis("hidden_units", "Hidden units", 0, 16, 64, 256),
)
_OURS = "This project"
_UCL_PAPER = "Dong, Hang, Wei and Zhang, AAAI 2023"


def _on_ucl_features(name: str, title: str, classifier: Method, slowness: float, reference: str) -> Method:
    def build(n_features: int) -> Any:
        return ucl.UCL(classifier=classifier.estimator(n_features))

    explanation = f"UCL's features, with {classifier.title} as their classifier."
    seconds = partial(_times, slowness, _ucl_seconds)
    method = Method(name, title, build, seconds, FEATURE_LEARNING, explanation, reference, classifier.name)
    return replace(
        method,
        switches=classifier.switches,
        has_ridge=classifier.has_ridge,
        is_calibrated=classifier.is_calibrated,
        judges_out_of_sample=classifier.judges_out_of_sample,
    )


def _times(factor: float, seconds: Callable[[float, int, int], float], n: float, d: int, classes: int) -> float:
    return factor * seconds(n, d, classes)


def _network(loss: str, n_features: int) -> Any:
    """The network is linear, except on 2-D data, where straight lines can separate few classes."""
    return ucl.PLNet(loss) if n_features > 2 else ucl.PLNet(loss, 64, learning_rate=0.05, weight_decay=0.0001)


def _then_sure(reducer: Any) -> Any:
    from sklearn.pipeline import make_pipeline  # here, so that the command line starts without scikit-learn

    return make_pipeline(reducer, ucl.SURE())


def _loss(name: str, title: str, family: Family, explanation: str, reference: str) -> Method:
    def seconds(n: float, d: int, classes: int) -> float:
        return 0.05 + n * (0.07 + classes * (0.008 + d * 5e-5))

    return Method(name, title, partial(_network, name), seconds, family, explanation, reference, axes=_NETWORK_AXES)


PAPERS_METHOD = Method(
    "ucl", "UCL", lambda _: ucl.UCL(), _ucl_seconds, FEATURE_LEARNING,
    "Describes a row by its distances to each class's prototypes, and runs SURE on those.",
    _UCL_PAPER, classifier="sure", has_ridge=True,
)  # fmt: skip
JURY = Method(
    "jury", "Jury", lambda _: ucl.Jury(), _jury_seconds, IDENTIFICATION,
    "Lets only the other rows judge a row's label, and keeps a common class from swallowing a rare one.",
    _OURS, axes=_JURY_AXES, switches=JURY_SWITCHES, has_ridge=True, takes_votes=True, is_calibrated=True,
    judges_out_of_sample=True,
)  # fmt: skip
_PL_KNN = Method(
    "pl-knn", "PL-KNN", lambda _: ucl.PLKNN(), lambda n, d, _: 0.01 + _search_seconds(n, d) / 9, AVERAGING,
    "Counts how often each class is a candidate among the nearest rows.",
    "Hüllermeier and Beringer, Intelligent Data Analysis 2006", axes=(_NEIGHBOURS,),
)  # fmt: skip
_PL_SVM = Method(
    "pl-svm", "PL-SVM", lambda _: ucl.PLSVM(), lambda n, d, classes: 0.05 + n * classes * (0.01 + d * 1.5e-4),
    IDENTIFICATION, "Keeps the best candidate's linear score a margin above that of the best other class.",
    "Nguyen and Caruana, KDD 2008", axes=_SVM_AXES,
)  # fmt: skip
WITH_OTHER_CLASSIFIERS = (
    _on_ucl_features("ucl-knn", "UCL-KNN", _PL_KNN, 1, _UCL_PAPER),
    _on_ucl_features("ucl-svm", "UCL-SVM", _PL_SVM, 4, _UCL_PAPER),
    _on_ucl_features("ucl-jury", "UCL-Jury", JURY, 2, _OURS),
)
_ALL = (
    PAPERS_METHOD,
    Method(
        "ucl-plus", "UCL+", lambda _: ucl.UCLPlus(), partial(_times, 1.7, _ucl_seconds), FEATURE_LEARNING,
        "UCL that also looks at the plain features, and at which labels occur together.",
        _OURS, classifier="sure", switches=(BLEND, COOCCURRENCE), has_ridge=True,
    ),
    JURY,
    Method(
        "sure", "SURE", lambda _: ucl.SURE(), lambda n, d, classes: 0.01 + n * (0.2 + classes * 0.005),
        IDENTIFICATION, "Retrains a kernel regression on its own outputs, with a push for each row's best candidate.",
        "Feng and An, AAAI 2019", axes=_SURE_AXES, has_ridge=True,
    ),
    _PL_KNN,
    _PL_SVM,
    Method(
        "ipal", "IPAL", lambda d: ucl.IPAL(unit_rows=d > 2), lambda n, d, _: 0.1 * n + _search_seconds(n, d),
        GRAPH, "Spreads labels along the weights that rebuild each row from its neighbours.",
        "Zhang and Yu, IJCAI 2015", axes=_IPAL_AXES,
    ),
    Method(
        "aggd", "PL-AGGD", lambda _: ucl.AGGD(), lambda n, d, classes: n * (0.6 + 0.05 * classes) + 0.06 * n**3, GRAPH,
        "Learns the graph, the labels and a kernel regression in turns.",
        "Wang, Li and Zhang, KDD 2019", axes=(_RIDGE, _NEIGHBOURS), has_ridge=True,
    ),
    Method(
        "pl-le", "PL-LE", lambda _: ucl.PLLE(), lambda n, *_: 0.02 + 0.05 * n * n + 0.006 * n**3, GRAPH,
        "Uses a graph to turn each set into degrees of membership, and regresses on those.",
        "Xu, Lv and Geng, AAAI 2019", axes=_PLLE_AXES,
        caveat="PL-LE here is a reconstruction, since no code of it is public, and it misses the published figure "
        "on Lost by about 0.1. Don't read its results as the original's.",
    ),
    Method(
        "sure-cenda", "SURE-CENDA", lambda _: _then_sure(ucl.CENDA()), _reducer_seconds,
        FEATURE_LEARNING, "Keeps the directions that depend most on the likely labels, and runs SURE on those.",
        "Bao, Hang and Zhang, KDD 2021", axes=_CENDA_AXES, has_ridge=True,
    ),
    Method(
        "sure-delin", "SURE-DELIN", lambda _: _then_sure(ucl.DELIN()), _reducer_seconds,
        FEATURE_LEARNING, "Alternates discriminant analysis with guessing the labels, and runs SURE on its directions.",
        "Wu and Zhang, KDD 2019", axes=_DELIN_AXES, has_ridge=True,
    ),
    *WITH_OTHER_CLASSIFIERS,
    _loss(
        "average", "Average loss", AVERAGING, "Trains a network to give all of a row's candidates equal shares.",
        "The naive baseline of Jin and Ghahramani, NeurIPS 2002",
    ),
    _loss(
        "cc", "CC", LOSS, "Raises the total probability of a row's candidates, however it is shared among them.",
        "Feng et al., NeurIPS 2020",
    ),
    _loss(
        "proden", "PRODEN", LOSS, "Weighs each candidate by the network's own current belief in it.",
        "Lv et al., ICML 2020",
    ),
    _loss(
        "lws", "LWS", LOSS, "Pulls likely candidates up, and pushes the likeliest other classes down twice as hard.",
        "Wen et al., ICML 2021",
    ),
    _loss(
        "cavl", "CAVL", LOSS, "Takes the one candidate that the network responds to most as the label.",
        "Zhang et al., ICLR 2022",
    ),
)  # fmt: skip
METHODS = {method.name: method for method in _ALL}
SWITCHES = {switch.name: switch for method in _ALL for switch in method.switches}
RESOLVER = JURY
"""The method that resolves a data owner's labels unless she picks another, and that finds wrong candidate sets."""


def method_called(name: str) -> Method:
    if name.lower() not in METHODS:
        raise ValueError(f"No method is called {name!r}. Choose from {', '.join(METHODS)}, or pass an estimator.")
    return METHODS[name.lower()]


def user_method(estimator: Any, name: str, title: str, fingerprint: str) -> Method:
    """Return a user's estimator as a method. Its cost is unknown, and is taken to be UCL's."""
    return Method(name, title, partial(_given, estimator), PAPERS_METHOD.seconds, fingerprint=fingerprint)


def recorded_method(name: str, title: str) -> Method:
    """Return the method that a result file names. A user's is never imported by name, and so can't be fitted."""
    return METHODS.get(name) or user_method(None, name, title, "recorded")


def _given(estimator: Any, n_features: int) -> Any:
    return estimator

"""Every method that the pages and the command line can run. To add one to the project, add a line to `METHODS`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import ucl
from ucl._parameters import (
    BETA,
    CLUSTERING,
    MODEL_PARAMETERS,
    PREPROCESSING,
    RHO,
    SOLVER,
    Axis,
    Choice,
)
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import Strategy, as_strategy, is_oracle

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset


@dataclass(frozen=True, eq=False)
class Method:
    name: str
    """Its name in flags, links and result files."""
    title: str
    build: Callable[[Settings, "Dataset"], Any]
    seconds: Callable[[float, int, int], float]
    """A rough time for one fit on two cores, from thousands of rows, features and classes."""
    classifier: str = ""
    """For a method on UCL's features, the one that is its classifier on the plain features."""
    caveat: str = ""
    axes: tuple[Axis, ...] = ()
    """Its estimator's arguments that are worth sweeping. Tuning tries the first."""

    @property
    def partitions(self) -> bool:
        return bool(self.classifier)


def _stage_arguments(settings: Settings) -> dict[str, Any]:
    names = (*MODEL_PARAMETERS, "partition", "clustering", "solver")
    return {name: getattr(settings, name) for name in names} | {"random_state": settings.seed}


def _ucl(settings: Settings, data: "Dataset") -> Any:
    classifier = method_of(settings).classifier
    inner = None if classifier == "sure" else METHODS[classifier].build(settings, data)
    return ucl.UCL(**_stage_arguments(settings), classifier=inner)


def _ucl_plus(settings: Settings, data: "Dataset") -> Any:
    return ucl.UCLPlus(**_stage_arguments(settings), blend=settings.blend, cooccurrence=settings.cooccurrence)


def _sure(settings: Settings, data: "Dataset") -> Any:
    return ucl.SURE(solver=settings.solver, random_state=settings.seed)


def _then_sure(reducer: Any, settings: Settings, data: "Dataset") -> Any:
    from sklearn.pipeline import make_pipeline  # here, so that the command line can list the methods at once

    return make_pipeline(reducer, _sure(settings, data))


def _search_seconds(n: float, d: int) -> float:
    return n * n * (0.002 + d * 3e-5)


def _ucl_seconds(n: float, d: int, classes: int) -> float:
    return 0.02 + _search_seconds(n, d) + n * classes * (0.015 if n < 2 else 0.03)


def _reducer_seconds(n: float, d: int, classes: int) -> float:
    return 0.1 + n + 70 * _search_seconds(n, classes) + (d / 400) ** 3


def _ipal(settings: Settings, data: "Dataset") -> Any:
    return ucl.IPAL(unit_rows=data.X.shape[1] > 2)


def _axis(name: str, title: str, *values: float) -> Axis:
    return Axis(name, title, values, is_logarithmic=values[0] > 0 and values[-1] / values[0] >= 100)


_NEIGHBOURS = _axis("n_neighbors", "Neighbours", 1, 3, 5, 10, 20, 35, 50)
_RIDGE = _axis("ridge", "Ridge penalty", 0.005, 0.02, 0.05, 0.2, 0.5, 2.0)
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
_UCL_TUNING = ((BETA.name, (0.7, 0.95)), (RHO.name, (0.1, 0.2, 0.4)))

PAPERS_METHOD = Method("ucl", "UCL", _ucl, _ucl_seconds, classifier="sure")
_WITH_OTHER_CLASSIFIERS = (
    Method("ucl-knn", "UCL-KNN", _ucl, _ucl_seconds, classifier="pl-knn"),
    Method("ucl-svm", "UCL-SVM", _ucl, lambda *size: 4 * _ucl_seconds(*size), classifier="pl-svm"),
)
METHODS = {
    method.name: method
    for method in (
        PAPERS_METHOD,
        Method("ucl-plus", "UCL+", _ucl_plus, lambda *size: 1.7 * _ucl_seconds(*size), classifier="sure"),
        Method("sure", "SURE", _sure, lambda n, d, classes: 0.01 + n * (0.2 + classes * 0.005), axes=_SURE_AXES),
        Method(
            "pl-knn",
            "PL-KNN",
            lambda *_: ucl.PLKNN(),
            lambda n, d, _: 0.01 + _search_seconds(n, d) / 9,
            axes=(_NEIGHBOURS,),
        ),
        Method(
            "pl-svm",
            "PL-SVM",
            lambda *_: ucl.PLSVM(),
            lambda n, d, classes: 0.05 + n * classes * (0.01 + d * 1.5e-4),
            axes=_SVM_AXES,
        ),
        Method("ipal", "IPAL", _ipal, lambda n, d, _: 0.1 * n + _search_seconds(n, d), axes=_IPAL_AXES),
        Method(
            "aggd",
            "PL-AGGD",
            lambda *_: ucl.AGGD(),
            lambda n, d, classes: n * (0.6 + 0.05 * classes) + 0.06 * n**3,
            axes=(_RIDGE, _NEIGHBOURS),
        ),
        Method(
            "pl-le",
            "PL-LE",
            lambda *_: ucl.PLLE(),
            lambda n, *_: 0.02 + 0.3 * n * n + 0.25 * n**3,
            caveat="PL-LE here is a reconstruction, since no code of it is public, and it misses the published figure "
            "on Lost by about 0.1. Don't read its results as the original's.",
            axes=_PLLE_AXES,
        ),
        Method(
            "sure-cenda",
            "SURE-CENDA",
            lambda *given: _then_sure(ucl.CENDA(), *given),
            _reducer_seconds,
            axes=_CENDA_AXES,
        ),
        Method(
            "sure-delin",
            "SURE-DELIN",
            lambda *given: _then_sure(ucl.DELIN(), *given),
            _reducer_seconds,
            axes=_DELIN_AXES,
        ),
        *_WITH_OTHER_CLASSIFIERS,
    )
}


def _choice_of_method(name: str, explanation: str, methods: Iterable[str]) -> Choice:
    options = {method: METHODS[method].title for method in methods}
    return Choice(
        name=name, title=name.capitalize(), default=getattr(Settings, name), options=options, explanation=explanation
    )


LIVE_METHOD = _choice_of_method("method", "The paper's method, or our extension of it.", ("ucl", "ucl-plus"))
CLASSIFIER = _choice_of_method(
    "classifier", "What learns from the label-specific features.", ("sure", "pl-knn", "pl-svm")
)
CHOICES = {choice.name: choice for choice in (PREPROCESSING, LIVE_METHOD, CLUSTERING, CLASSIFIER, SOLVER)}


def method_of(settings: Settings) -> Method:
    """UCL with another classifier is the method that the paper names after that classifier."""
    if isinstance(settings.method, Method):
        return settings.method
    if settings.method == PAPERS_METHOD.name:
        renamed = (method for method in _WITH_OTHER_CLASSIFIERS if method.classifier == settings.classifier)
        return next(renamed, PAPERS_METHOD)
    return METHODS[settings.method]


def build_model(settings: Settings, data: "Dataset") -> Any:
    from ucl.models.foreign import set_arguments  # here, so that the command line can list the methods at once

    return set_arguments(method_of(settings).build(settings, data), dict(settings.arguments))


def usual_tuning(method: Method) -> tuple[tuple[str, tuple[Any, ...]], ...]:
    if method.partitions:
        return _UCL_TUNING
    if not method.axes:
        raise ValueError(f"There are no usual values to try for {method.title}. Name its arguments and their values.")
    return ((method.axes[0].name, method.axes[0].values),)


def _unusual_strategy(settings: Settings) -> Strategy | None:
    """With a user's rule or the oracle, a method is not the one that the paper measured, and its name must say so."""
    strategy = as_strategy(settings.partition)
    is_unusual = isinstance(settings.partition, Strategy) or is_oracle(strategy)
    return strategy if is_unusual and method_of(settings).partitions else None


def title_of(settings: Settings) -> str:
    title, strategy = method_of(settings).title, _unusual_strategy(settings)
    if strategy is not None:
        title = f"{title} with {strategy.title}"
    return f"{title}, tuned" if settings.tuning else title


def name_of(settings: Settings) -> str:
    name, strategy = method_of(settings).name, _unusual_strategy(settings)
    if strategy is not None:
        name = f"{name}+{strategy.name}"
    return f"{name}+tuned" if settings.tuning else name


def plain_counterpart(settings: Settings) -> Settings:
    """The same classifier on the plain features."""
    return settings.with_changes(method=method_of(settings).classifier, arguments=())

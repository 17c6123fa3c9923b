"""Every method that the pages and the command line can run. To add one to the project, add a line to `METHODS`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import ucl
from ucl._parameters import (
    CLUSTERING,
    MODEL_PARAMETERS,
    PREPROCESSING,
    SOLVER,
    Choice,
)
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import Strategy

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
        Method("sure", "SURE", _sure, lambda n, d, classes: 0.01 + n * (0.2 + classes * 0.005)),
        Method("pl-knn", "PL-KNN", lambda *_: ucl.PLKNN(), lambda n, d, _: 0.01 + _search_seconds(n, d) / 9),
        Method(
            "pl-svm", "PL-SVM", lambda *_: ucl.PLSVM(), lambda n, d, classes: 0.05 + n * classes * (0.01 + d * 1.5e-4)
        ),
        Method("ipal", "IPAL", _ipal, lambda n, d, _: 0.1 * n + _search_seconds(n, d)),
        Method(
            "aggd", "PL-AGGD", lambda *_: ucl.AGGD(), lambda n, d, classes: n * (0.6 + 0.05 * classes) + 0.06 * n**3
        ),
        Method(
            "pl-le",
            "PL-LE",
            lambda *_: ucl.PLLE(),
            lambda n, *_: 0.02 + 0.3 * n * n + 0.25 * n**3,
            caveat="PL-LE here is a reconstruction, since no code of it is public, and it misses the published figure "
            "on Lost by about 0.1. Don't read its results as the original's.",
        ),
        Method("sure-cenda", "SURE-CENDA", lambda *given: _then_sure(ucl.CENDA(), *given), _reducer_seconds),
        Method("sure-delin", "SURE-DELIN", lambda *given: _then_sure(ucl.DELIN(), *given), _reducer_seconds),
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
    return method_of(settings).build(settings, data)


def title_of(settings: Settings) -> str:
    method = method_of(settings)
    if method.partitions and isinstance(settings.partition, Strategy):
        return f"{method.title} with {settings.partition.title}"
    return method.title


def name_of(settings: Settings) -> str:
    """With a user's rule, a method is no longer the one that the paper measured, and has another name."""
    method = method_of(settings)
    if method.partitions and isinstance(settings.partition, Strategy):
        return f"{method.name}+{settings.partition.name}"
    return method.name


def plain_counterpart(settings: Settings) -> Settings:
    """The same classifier on the plain features."""
    return settings.with_changes(method=method_of(settings).classifier)

"""Every method that the pages and the command line can run. To add one, add a line to `METHODS`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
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

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

COSTLY_SECONDS = 60


@dataclass(frozen=True)
class Method:
    title: str
    build: Callable[[Settings, "Dataset"], Any]
    seconds: Callable[[float, int, int], float]
    """A rough time for one fit on two cores, from thousands of rows, features and classes."""
    caveat: str = ""
    is_ucl: bool = False


def _stage_arguments(settings: Settings) -> dict[str, Any]:
    names = (*MODEL_PARAMETERS, "partition", "clustering", "solver")
    return {name: getattr(settings, name) for name in names} | {"random_state": settings.seed}


def _ucl(settings: Settings, data: "Dataset", classifier: str = "") -> Any:
    classifier = classifier or settings.classifier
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


METHODS: dict[str, Method] = {
    "ucl": Method("UCL", _ucl, _ucl_seconds, is_ucl=True),
    "ucl-plus": Method("UCL+", _ucl_plus, lambda *size: 1.7 * _ucl_seconds(*size), is_ucl=True),
    "sure": Method("SURE", _sure, lambda n, d, classes: 0.01 + n * (0.2 + classes * 0.005)),
    "pl-knn": Method("PL-KNN", lambda *_: ucl.PLKNN(), lambda n, d, _: 0.01 + _search_seconds(n, d) / 9),
    "pl-svm": Method("PL-SVM", lambda *_: ucl.PLSVM(), lambda n, d, classes: 0.05 + n * classes * (0.01 + d * 1.5e-4)),
    "ipal": Method(
        "IPAL", lambda _, data: ucl.IPAL(unit_rows=data.X.shape[1] > 2), lambda n, d, _: 0.1 * n + _search_seconds(n, d)
    ),
    "aggd": Method("PL-AGGD", lambda *_: ucl.AGGD(), lambda n, d, classes: n * (0.6 + 0.05 * classes) + 0.06 * n**3),
    "pl-le": Method(
        "PL-LE",
        lambda *_: ucl.PLLE(),
        lambda n, *_: 0.02 + 0.3 * n * n + 0.25 * n**3,
        "PL-LE here is a reconstruction, since no code of it is public, and it misses the published figure on Lost "
        "by about 0.1. Don't read its results as the original's.",
    ),
    "sure-cenda": Method("SURE-CENDA", lambda *given: _then_sure(ucl.CENDA(), *given), _reducer_seconds),
    "sure-delin": Method("SURE-DELIN", lambda *given: _then_sure(ucl.DELIN(), *given), _reducer_seconds),
    "ucl-knn": Method("UCL-KNN", partial(_ucl, classifier="pl-knn"), _ucl_seconds, is_ucl=True),
    "ucl-svm": Method(
        "UCL-SVM", partial(_ucl, classifier="pl-svm"), lambda *size: 4 * _ucl_seconds(*size), is_ucl=True
    ),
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


def build_model(settings: Settings, data: "Dataset") -> Any:
    return METHODS[settings.method].build(settings, data)


def _classifier_of(settings: Settings) -> str:
    return {"ucl": settings.classifier, "ucl-knn": "pl-knn", "ucl-svm": "pl-svm"}.get(settings.method, "sure")


def title_of(settings: Settings) -> str:
    """UCL goes by the paper's name for it with another classifier."""
    renamed = {"pl-knn": "ucl-knn", "pl-svm": "ucl-svm"}.get(_classifier_of(settings), settings.method)
    return METHODS[renamed].title


def plain_counterpart(settings: Settings) -> Settings:
    """The same classifier on the plain features."""
    return settings.with_changes(method=_classifier_of(settings))


def estimate_seconds(settings: Settings, data: "Dataset") -> float:
    """One fit, to within a factor of about three."""
    n, (d, n_classes) = len(data.X) / 1000, (data.X.shape[1], len(data.class_names))
    method = METHODS[settings.method]
    exact_solves = n**3 * 0.15 * n_classes if settings.solver == "exact" and method.is_ucl else 0
    return method.seconds(n, d, n_classes) + exact_solves


def describe_seconds(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(round(seconds), 1)} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.0f} h"


def costly_runs(settings: Iterable[Settings], data: "Dataset") -> list[str]:
    """A warning for each cross-validation that would take over a minute."""
    costs = {METHODS[own.method].title: own.n_folds * estimate_seconds(own, data) for own in settings}
    return [
        f"{title} takes {describe_seconds(cost)} a run on {data.name}."
        for title, cost in costs.items()
        if cost > COSTLY_SECONDS
    ]

"""Which method the settings mean, what it is called, and how it is built."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ucl._parameters import (
    AUTO,
    BETA,
    CLUSTERING,
    COOCCURRENCE,
    N_NEIGHBORS,
    PREPROCESSING,
    RHO,
    RIDGE,
    SIGMA,
    SOLVER,
    STAGE_PARAMETERS,
    TAU_HIGH,
    TAU_LOW,
    Choice,
)
from ucl.experiments.setup.known_methods import METHODS, PAPERS_METHOD, WITH_OTHER_CLASSIFIERS, Method
from ucl.experiments.setup.settings import Settings, UserPart
from ucl.stages.strategies import Strategy, as_strategy, cuts_of

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

_UCL_TUNING = ((BETA.name, (0.7, 0.95)), (RHO.name, (0.1, 0.2, 0.4)))
_RIDGES_TO_TRY = (RIDGE.default, 0.0125, 0.2, 0.003, 0.8)
"""The first wins a tie."""


def _choice_of_method(name: str, explanation: str, methods: Iterable[str]) -> Choice:
    options = {method: METHODS[method].title for method in methods}
    return Choice(
        name=name, title=name.capitalize(), default=getattr(Settings, name), options=options, explanation=explanation
    )


LIVE_METHOD = _choice_of_method(
    "method",
    "The paper's method, our extension of it, or our own classifier on the plain features.",
    ("ucl", "ucl-plus", "jury"),
)
CLASSIFIER = _choice_of_method(
    "classifier", "What learns from the label-specific features.", ("sure", "pl-knn", "pl-svm", "jury")
)
CHOICES = {choice.name: choice for choice in (PREPROCESSING, LIVE_METHOD, CLUSTERING, CLASSIFIER, SOLVER)}


def method_of(settings: Settings) -> Method:
    """UCL with another classifier is the method that the paper names after that classifier."""
    if isinstance(settings.method, Method):
        return settings.method
    if settings.method == PAPERS_METHOD.name:
        renamed = (method for method in WITH_OTHER_CLASSIFIERS if method.classifier == settings.classifier)
        return next(renamed, PAPERS_METHOD)
    return METHODS[str(settings.method)]


def build_model(settings: Settings, data: "Dataset") -> Any:
    # These are imported here, so that the command line can list the methods at once.
    from ucl.models.foreign import set_arguments
    from ucl.models.ridges import with_ridge

    method = method_of(settings)
    model = method.build(settings, data)
    if settings.ridge == AUTO or (method.has_ridge and settings.ridge != RIDGE.default):
        model = with_ridge(model, settings.ridge)
    return set_arguments(model, dict(settings.arguments))


def tuning_of(settings: Settings, data: "Dataset") -> dict[str, tuple[Any, ...]]:
    """Return the values to try within each fold, with any automatic ridge that the model can't choose itself."""
    from ucl.models.ridges import ridges_to_tune

    ridges = ridges_to_tune(build_model(settings, data)) if settings.ridge == AUTO else []
    return dict.fromkeys(ridges, _RIDGES_TO_TRY) | dict(settings.tuning)


def unused_parameters(settings: Settings) -> set[str]:
    """Return the names of the model's sliders that can have no effect under the other settings."""
    method, strategy = method_of(settings), as_strategy(settings.partition)
    unused = set() if method.has_ridge else {RIDGE.name}
    if not method.has_stages:
        return unused | set(STAGE_PARAMETERS)
    of_propagation = {N_NEIGHBORS.name, BETA.name}
    unused |= {TAU_LOW.name, TAU_HIGH.name} - set(cuts_of(strategy)) | set(strategy.ignores)
    if COOCCURRENCE in method.switches and settings.cooccurrence:  # that reads the confidences whatever the strategy
        unused -= of_propagation
    if settings.disambiguator:
        unused |= of_propagation
    return unused | {SIGMA.name} if unused >= of_propagation and settings.clustering != CLUSTERING.default else unused


def usual_tuning(method: Method) -> tuple[tuple[str, tuple[Any, ...]], ...]:
    if method.has_stages:
        return _UCL_TUNING
    if not method.axes:
        raise ValueError(f"There are no usual values to try for {method.title}. Name its arguments and their values.")
    return ((method.axes[0].name, method.axes[0].values),)


def _replaced_stages(settings: Settings) -> list[Strategy | UserPart]:
    """With another rule or stage, a method is not the one that the paper describes, and its name must say so."""
    strategy = None if settings.has_papers_cuts else as_strategy(settings.partition)
    stages = (settings.disambiguator, strategy, settings.clustering) if method_of(settings).has_stages else ()
    return [stage for stage in stages if isinstance(stage, Strategy | UserPart)]


def title_of(settings: Settings) -> str:
    title, stages = method_of(settings).title, " and ".join(stage.title for stage in _replaced_stages(settings))
    return f"{title}{f' with {stages}' if stages else ''}{', tuned' if settings.tuning else ''}"


def name_of(settings: Settings) -> str:
    names = [method_of(settings).name, *(stage.name for stage in _replaced_stages(settings))]
    return "+".join([*names, "tuned"] if settings.tuning else names)


def plain_counterpart(settings: Settings) -> Settings:
    """The same classifier on the plain features."""
    return settings.with_changes(method=method_of(settings).classifier, arguments=())


def with_stages(settings: Settings) -> Settings:
    """Return the settings whose stages are shown or varied: a sidebar's method without any gets UCL's before it."""
    if settings.method not in LIVE_METHOD.options or method_of(settings).has_stages:
        return settings
    return settings.with_changes(method=PAPERS_METHOD.name, classifier=settings.method, arguments=(), tuning=())


def can_be_ablated(name: str) -> bool:
    return name in METHODS and method_of(with_stages(Settings(method=name))).has_stages

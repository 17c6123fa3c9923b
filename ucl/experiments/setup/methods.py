"""Which method the settings mean, what it is called, and how it is built."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ucl._parameters import BETA, CLUSTERING, PREPROCESSING, RHO, SOLVER, Choice
from ucl.experiments.setup.known_methods import METHODS, PAPERS_METHOD, WITH_OTHER_CLASSIFIERS, Method
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import Strategy, as_strategy, is_oracle

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

_UCL_TUNING = ((BETA.name, (0.7, 0.95)), (RHO.name, (0.1, 0.2, 0.4)))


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
    from ucl.models.foreign import set_arguments  # here, so that the command line can list the methods at once

    return set_arguments(method_of(settings).build(settings, data), dict(settings.arguments))


def usual_tuning(method: Method) -> tuple[tuple[str, tuple[Any, ...]], ...]:
    if method.has_stages:
        return _UCL_TUNING
    if not method.axes:
        raise ValueError(f"There are no usual values to try for {method.title}. Name its arguments and their values.")
    return ((method.axes[0].name, method.axes[0].values),)


def _unusual_strategy(settings: Settings) -> Strategy | None:
    """With a user's rule or the oracle, a method is not the one that the paper measured, and its name must say so."""
    strategy = as_strategy(settings.partition)
    is_unusual = isinstance(settings.partition, Strategy) or is_oracle(strategy)
    return strategy if is_unusual and method_of(settings).has_stages else None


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


def with_stages(settings: Settings) -> Settings:
    """Return the settings whose stages are shown or varied: a sidebar's method without any gets UCL's before it."""
    if settings.method not in LIVE_METHOD.options or method_of(settings).has_stages:
        return settings
    return settings.with_changes(method=PAPERS_METHOD.name, classifier=settings.method, arguments=(), tuning=())


def can_be_ablated(name: str) -> bool:
    return name in METHODS and method_of(with_stages(Settings(method=name))).has_stages

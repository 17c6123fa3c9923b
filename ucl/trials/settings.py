"""The values of the dashboard's controls and of the commands' flags, and the data, splits and model that they mean.

The controls keep their values while another method is chosen, so they hold more than any one model does.
"""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any, Self

from ucl._parameters import (
    ADAPT_KERNEL,
    ALPHA,
    AUTO,
    BALANCE,
    BETA,
    BLEND,
    CLUSTERING,
    COOCCURRENCE,
    LEAVE_OUT,
    N_FOLDS,
    N_NEIGHBORS,
    PREPROCESSING,
    RHO,
    RIDGE,
    SEED,
    SELECT_BY,
    SIGMA,
    SLIDERS,
    SOLVER,
    STAGE_PARAMETERS,
    TAU_HIGH,
    TAU_LOW,
    TRAIN_SIZE,
    Choice,
)  # fmt: skip
from ucl.stages.strategies import PAPERS_STRATEGY, RULE_PREFIX, STRATEGIES, Strategy, as_strategy, cuts_of
from ucl.trials.methods import METHODS, PAPERS_METHOD, WITH_OTHER_CLASSIFIERS, Method
from ucl.trials.specs import (
    CLASSIFIER_PREFIX,
    PARTITION,
    DataSpec,
    ModelSpec,
    Splits,
    Splitting,
    paths_named,
    recorded_parameters,
    with_parameters,
)
from ucl.trials.user_code import USER_PARTS, UserPart, plain

UPLOAD = "upload"
OF_STAGES = (*STAGE_PARAMETERS, PARTITION, CLUSTERING.name, "disambiguator")
"""The settings that act on any method with UCL's stages."""
_SWITCHES = {
    "look_alike": ("random candidates", "look-alike candidates"),
    "subsample": ("all rows", "a subsample"),
    "truth": ("true labels hidden", "true labels shown"),
    "blend": ("no blend", "blend"),
    "cooccurrence": ("no co-occurrence", "co-occurrence"),
    "leave_out": ("without leaving out", "leaving each row out"),
    "balance": ("without protecting rare classes", "protecting rare classes"),
    "adapt_kernel": ("without adapting the kernel", "adapting the kernel"),
    "equal_prototypes": ("each strategy's own number of prototypes", "the same number of prototypes"),
}
_USER_PARTS = {
    "candidate_maker": ("candidates", "the usual ones"),
    "disambiguator": ("confidences", "propagation"),
    "clustering": ("clustering", ""),
}


@dataclass(frozen=True)
class Settings(DataSpec):
    seed: int = SEED.default
    n_folds: int = N_FOLDS.default
    preprocessing: str = PREPROCESSING.default
    method: str = PAPERS_METHOD.name
    n_neighbors: int = N_NEIGHBORS.default
    sigma: float = SIGMA.default
    beta: float = BETA.default
    tau_high: float = TAU_HIGH.default
    tau_low: float = TAU_LOW.default
    alpha: float = ALPHA.default
    rho: float = RHO.default
    ridge: float | str = RIDGE.default
    disambiguator: str | UserPart = ""
    """If given, it takes the place of propagation."""
    partition: str | Strategy = PAPERS_STRATEGY.name
    """A built-in strategy by its name, or a user's as an object."""
    rule_arguments: tuple[tuple[str, Any], ...] = ()
    """Values for users' rules' own parameters, each under a name such as mine:rule.margin, in sorted order."""
    equal_prototypes: bool = False
    clustering: str | UserPart = CLUSTERING.default
    classifier: str = PAPERS_METHOD.classifier
    solver: str = SOLVER.default
    blend: bool = BLEND.default
    cooccurrence: bool = COOCCURRENCE.default
    leave_out: bool = LEAVE_OUT.default
    balance: bool = BALANCE.default
    adapt_kernel: bool = ADAPT_KERNEL.default

    @property
    def data(self) -> DataSpec:
        return DataSpec(*(getattr(self, part.name) for part in fields(DataSpec)))

    @property
    def splits(self) -> Splits:
        return Splits(self.n_folds, (self.seed,))

    @property
    def model(self) -> ModelSpec:
        return model_with(self, method_of(self))

    @property
    def has_papers_cuts(self) -> bool:
        """Whether the regions are those between τl and τh, which the pages can draw and let the visitor drag."""
        return self.partition == PAPERS_STRATEGY.name

    @property
    def has_two_cuts(self) -> bool:
        """Whether the strategy uses both τl and τh, so that they must stay in order."""
        strategy = STRATEGIES.get(self.partition) if isinstance(self.partition, str) else self.partition
        return strategy is None or len(cuts_of(strategy)) == 2

    def with_rule_argument(self, name: str, value: Any) -> Self:
        """With None, the parameter returns to its default."""
        kept = dict((*self.rule_arguments, (name, value)))
        return replace(self, rule_arguments=tuple(sorted(item for item in kept.items() if item[1] is not None)))

    def with_changes(self, **changes: Any) -> Self:
        """Return a changed copy, in which a threshold that passes the other takes it along."""
        new = super().with_changes(**changes)
        if new.tau_low > new.tau_high and new.has_two_cuts:
            meeting = new.tau_high if "tau_high" in changes else new.tau_low
            return replace(new, tau_low=meeting, tau_high=meeting)
        return new


def settings_of(method: Method) -> list[str]:
    """Return the names of the settings that act on a method. A user's estimator keeps its own values."""
    if method.fingerprint:
        return []
    names = [SOLVER.name, *(switch.name for switch in method.switches), *([RIDGE.name] if method.has_ridge else [])]
    return [*OF_STAGES, *names] if method.has_stages else names


@lru_cache(256)
def model_with(settings: Settings, method: Method) -> ModelSpec:
    """Return the method with the values of all the settings that act on it."""
    model = ModelSpec(method, (), settings.preprocessing, (), settings.equal_prototypes and method.has_stages)
    names = [*settings_of(method), *([RIDGE.name] if settings.ridge == AUTO else [])]
    values = {path: getattr(settings, name) for name in names for path in paths_named(model, name)}
    if method.has_stages:
        values |= {RULE_PREFIX + name: value for name, value in rule_arguments(settings).items()}
    return with_parameters(model, {path: value for path, value in values.items() if value != ""})


def model_for(settings: Settings, rival: Method | Strategy | UserPart) -> ModelSpec:
    """Return the model that a comparison runs under this name. A rule or a stage is compared as UCL with it."""
    if isinstance(rival, Method):
        return model_with(settings, rival) if rival.fingerprint else replace(settings, method=rival.name).model
    setting = PARTITION if isinstance(rival, Strategy) else rival.setting
    return settings.with_changes(method=PAPERS_METHOD.name, **{setting: rival}).model


def rule_key(strategy: Strategy, parameter: str) -> str:
    """Return the name of a rule's parameter in `Settings.rule_arguments`, in links and on its slider."""
    return f"{strategy.name}.{parameter}"


def rule_arguments(settings: Settings) -> dict[str, Any]:
    """Return the values that the settings give to the chosen rule's own parameters."""
    prefix = rule_key(as_strategy(settings.partition), "") if settings.rule_arguments else ""
    return {key.removeprefix(prefix): value for key, value in settings.rule_arguments if key.startswith(prefix)}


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
    if settings.method != PAPERS_METHOD.name:
        return METHODS[settings.method]
    return next((each for each in WITH_OTHER_CLASSIFIERS if each.classifier == settings.classifier), PAPERS_METHOD)


def title_of(settings: Settings) -> str:
    return settings.model.title


def plain_counterpart(settings: Settings) -> Settings:
    """Return the settings of the same classifier on the plain features."""
    return settings.with_changes(method=method_of(settings).classifier)


def can_be_ablated(name: str) -> bool:
    return name in METHODS and with_stages(Settings(method=name)).model.method.has_stages


def with_stages(settings: Settings) -> Settings:
    """Return the settings whose stages are shown or varied: a sidebar's method without any gets UCL's before it."""
    if settings.method not in LIVE_METHOD.options or method_of(settings).has_stages:
        return settings
    return settings.with_changes(method=PAPERS_METHOD.name, classifier=settings.method)


def split_noun(splitting: str, count: int = 2) -> str:
    noun = "draw" if splitting == Splitting.DRAWS else "fold"
    return noun if count == 1 else f"{noun}s"


def describe_setting(name: str, value: Any) -> str:
    if name == "dataset":
        return str(value)
    if name in _SWITCHES:
        return _SWITCHES[name][bool(value)]
    if name in USER_PARTS and (isinstance(value, UserPart) or name not in CHOICES):
        role, usual = _USER_PARTS[name]
        return f"{role}: {value.title if isinstance(value, UserPart) else value or usual}"
    if name == "rule_arguments":
        return ", ".join(f"{key.rpartition('.')[2]} = {given}" for key, given in value) or "the rule's defaults"
    if name == TRAIN_SIZE.name:
        return f"{value:,} {TRAIN_SIZE.title}" if value else "the data's own split"
    if name == "method" and value in METHODS:
        return METHODS[value].title
    if name == "partition" and (value in STRATEGIES or not isinstance(value, str)):
        return f"partition: {as_strategy(value).title}"
    if name in CHOICES:
        return f"{name}: {CHOICES[name].options.get(value, value)}"
    symbol = (SLIDERS[name].symbol if name in SLIDERS else "") or name.removeprefix(RULE_PREFIX).removeprefix("n_")
    if value is None:
        return f"no {symbol}"
    return f"{symbol} = {value:g}" if isinstance(value, float) else f"{symbol} = {value}"


def title_of_setting(name: str) -> str:
    own = name.removeprefix(RULE_PREFIX)
    return (SLIDERS[name].symbol if name in SLIDERS else "") or own.replace("_", " ")


def describe_model(model: ModelSpec) -> list[str]:
    """Word what sets the model apart from its method's defaults."""
    values = recorded_parameters(model)
    if model.method.fingerprint or not model.method.has_stages:  # its names need not mean what UCL's sliders do
        words = [f"{path} = {value}" for path, value in values.items()]
    else:
        words = [describe_setting(path.removeprefix(CLASSIFIER_PREFIX), value) for path, value in values.items()]
    words += [f"{name} tuned over {', '.join(map(str, map(plain, tried)))}" for name, tried in model.tuning]
    words += [f"selected by {SELECT_BY.options[model.select_by].lower()}"] if model.tuning else []
    names = ("preprocessing", "equal_prototypes")
    return words + [
        describe_setting(name, getattr(model, name))
        for name in names
        if getattr(model, name) != getattr(ModelSpec, name)
    ]


def differences(settings: DataSpec, base: DataSpec) -> list[str]:
    """Word the values that `settings` has and `base` does not."""
    return [describe_setting(name, value) for name, value in vars(settings).items() if value != getattr(base, name)]

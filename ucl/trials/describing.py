"""Settings in words, for captions and tables."""

from typing import Any

from ucl._parameters import SELECT_BY, SLIDERS, TRAIN_SIZE
from ucl.datasets.catalog import CATALOG
from ucl.stages.strategies import RULE_PREFIX, STRATEGIES, as_strategy
from ucl.trials.methods import METHODS
from ucl.trials.settings import CHOICES
from ucl.trials.specs import CLASSIFIER_PREFIX, DataSpec, ModelSpec, Splitting, recorded_parameters
from ucl.trials.user_code import USER_PARTS, UserPart, plain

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


def title_of_dataset(name: str) -> str:
    return CATALOG[name].title if name in CATALOG else name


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

"""Settings in words, for captions and tables."""

from typing import Any

from ucl._parameters import SLIDERS, TRAIN_SIZE
from ucl.experiments.setup.known_methods import METHODS, Method
from ucl.experiments.setup.methods import CHOICES
from ucl.experiments.setup.settings import USER_PARTS, Settings, UserPart
from ucl.experiments.setup.user_code import NAME_SEPARATOR
from ucl.stages.strategies import RULE_PREFIX, STRATEGIES, as_strategy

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
    if name == "tuning":
        return f"tuned over {' and '.join(each for each, _ in value)}" if value else "not tuned"
    if name == TRAIN_SIZE.name:
        return f"{value:,} {TRAIN_SIZE.title}" if value else "the data's own split"
    if name == "method" and value in METHODS:
        return METHODS[value].title
    if name == "method":
        return value.title if isinstance(value, Method) else value.removeprefix(NAME_SEPARATOR)
    if name == "partition" and (value in STRATEGIES or not isinstance(value, str)):
        return f"partition: {as_strategy(value).title}"
    if name in CHOICES:
        return f"{name}: {CHOICES[name].options.get(value, value)}"
    if name == "arguments":
        return ", ".join(f"{argument} = {given}" for argument, given in value) or "the usual arguments"
    symbol = (SLIDERS[name].symbol if name in SLIDERS else "") or name.removeprefix(RULE_PREFIX).removeprefix("n_")
    if value is None:
        return f"no {symbol}"
    return f"{symbol} = {value:g}" if isinstance(value, float) else f"{symbol} = {value}"


def title_of_setting(name: str) -> str:
    own = name.rpartition(".")[2].removeprefix(RULE_PREFIX)
    return (SLIDERS[name].symbol if name in SLIDERS else "") or own.replace("_", " ")


def differences(settings: Settings, base: Settings) -> list[str]:
    """What `settings` has that `base` does not."""
    return [describe_setting(name, value) for name, value in vars(settings).items() if value != getattr(base, name)]

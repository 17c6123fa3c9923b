"""Settings in words, for captions and tables."""

from typing import Any

from ucl._parameters import SLIDERS, TRAIN_SIZE
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import CHOICES
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import STRATEGIES, as_strategy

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


def describe_setting(name: str, value: Any) -> str:
    if name == "dataset":
        return str(value)
    if name in _SWITCHES:
        return _SWITCHES[name][bool(value)]
    if name == TRAIN_SIZE.name:
        return f"{value:,} {TRAIN_SIZE.title}" if value else "the data's own split"
    if name == "method" and value in METHODS:
        return METHODS[value].title
    if name == "partition" and (value in STRATEGIES or not isinstance(value, str)):
        return f"partition: {as_strategy(value).title}"
    if name in CHOICES:
        return f"{name}: {CHOICES[name].options.get(value, value)}"
    if name == "arguments":
        return ", ".join(f"{argument} = {given}" for argument, given in value) or "the usual arguments"
    symbol = (SLIDERS[name].symbol if name in SLIDERS else "") or name.removeprefix("n_")
    if value is None:
        return f"no {symbol}"
    return f"{symbol} = {value:g}" if isinstance(value, float) else f"{symbol} = {value}"


def differences(settings: Settings, base: Settings) -> list[str]:
    """What `settings` has that `base` does not."""
    return [describe_setting(name, value) for name, value in vars(settings).items() if value != getattr(base, name)]

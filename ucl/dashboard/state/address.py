"""Settings and the view, to and from the URL's query. Only what differs from the defaults is written."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ucl._parameters import (
    N_FOLDS,
    SEED,
    SLIDERS,
)
from ucl.datasets.catalog import CATALOG
from ucl.experiments.setup.methods import CHOICES
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.stages.strategies import blind_strategies

VERSION = "1"
DATASETS = [name for name, entry in CATALOG.items() if not entry.is_multi_label]


@dataclass(frozen=True)
class View:
    """What is being looked at. None of it changes a result."""

    focus: int | None = None
    sample: int | None = None
    lesson: str = ""
    large: bool = False


def _number(low: float, high: float, kind: type = int) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        value = kind(text)
        if not (math.isfinite(value) and low <= value <= high):
            raise ValueError(text)
        return value

    return parse


def _choice(options: Collection[str]) -> Callable[[str], str]:
    return dict(zip(options, options, strict=True)).__getitem__


_SWITCH = {"0": False, "1": True}.__getitem__
_PARSERS: dict[str, Callable[[str], Any]] = {
    **{
        number.name: _number(number.low, number.high, number.number_type)
        for number in (*SLIDERS.values(), SEED, N_FOLDS)
    },
    **{name: _choice(choice.options) for name, choice in CHOICES.items()},
    **dict.fromkeys(("subsample", "truth", "blend", "cooccurrence", "large"), _SWITCH),
    **dict.fromkeys(("focus", "sample"), _number(0, 10**6)),
    "dataset": _choice([*DATASETS, UPLOAD]),
    "partition": _choice(blind_strategies()),
    "lesson": str,
}
_KEYS = {name: name for name in _PARSERS} | {"n_neighbors": "k", "n_folds": "folds"}
_NAMES = {key: name for name, key in _KEYS.items()} | {"n_neighbors": "n_neighbors"}


def to_query(settings: Settings, view: View) -> dict[str, str]:
    defaults = asdict(Settings()) | asdict(View())
    changed = {name: value for name, value in (asdict(settings) | asdict(view)).items() if value != defaults[name]}
    return {"v": VERSION} | {
        _KEYS[name]: str(int(value) if isinstance(value, bool) else value) for name, value in changed.items()
    }


def from_query(query: Mapping[str, str], base: Settings) -> tuple[Settings, View, list[str]]:
    """The state that a link describes on top of `base`, and a notice for whatever in it made no sense."""
    if query.get("v", VERSION) != VERSION:
        return Settings(), View(), ["This link is not from this version of UCL Explorer, so the defaults are shown."]
    values, ignored = {}, []
    for key, text in query.items():
        try:
            if key != "v":
                values[_NAMES[key]] = _PARSERS[_NAMES[key]](text)
        except (KeyError, ValueError, OverflowError):
            ignored.append(f"{key[:30]}={text[:30]}")
    if values.get("tau_low", 0) > values.get("tau_high", 1):
        ignored.append(f"tau_low={values.pop('tau_low')} above tau_high={values.pop('tau_high')}")
    view = View(**{name: values.pop(name) for name in asdict(View()) if name in values})
    notices = [f"The link's {', '.join(ignored[:8])} made no sense, so the defaults are used there."] if ignored else []
    return base.with_changes(**values), view, notices

"""Settings, the view and a page's own choices, to and from the URL's query.

Only what differs from the defaults is written, so a link's version says whose defaults it means. Those of version 1,
and of a link without a version, are `Settings()`. Those of version 2 are its dataset's usual settings.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from ucl._parameters import JURY_SWITCHES, N_FOLDS, SEED, SLIDERS, TRAIN_SIZE
from ucl.dashboard.state.records import Selectors
from ucl.dashboard.state.started_with import offered_strategies
from ucl.datasets.catalog import CATALOG
from ucl.datasets.drawing import checked_code
from ucl.experiments.setup.methods import CHOICES
from ucl.experiments.setup.preparation import usual_r, usual_settings
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.stages.strategies import STRATEGIES, Strategy

VERSION = "2"
DATASETS = [name for name, entry in CATALOG.items() if not entry.is_multi_label]
START = usual_settings("fashion")
"""What an address without a query shows."""
_PAGES_WITH_CHOICES = ("sensitivity", "ablation", "compare", "playground")
DRAWING = "drawing"
"""The dataset that `View.drawing` holds."""


@dataclass(frozen=True)
class View:
    """What is being looked at. None of it changes a result, except that a drawing can be chosen as the dataset."""

    focus: int | None = None
    sample: int | None = None
    lesson: str = ""
    revealed: bool = False
    intro: bool = True
    drawing: str = ""
    large: bool = False


class Link(NamedTuple):
    settings: Settings
    view: View
    choices: dict[str, Any]
    """Values for fields of `Selectors`."""
    notices: list[str]
    """On whatever in it made no sense."""


def _number(low: float, high: float, kind: type = int) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        value = kind(text)
        if not (math.isfinite(value) and low <= value <= high):
            raise ValueError(text)
        return value

    return parse


def _choice(options: Collection[str]) -> Callable[[str], str]:
    return dict(zip(options, options, strict=True)).__getitem__


def _partition(name: str) -> str | Strategy:
    """A user's rule is looked up among those that the server was started with, and never imported."""
    return name if name in STRATEGIES else offered_strategies()[name]


def _train_size(text: str) -> int:
    return 0 if text == "0" else _number(TRAIN_SIZE.low, TRAIN_SIZE.high)(text)


def _names(text: str) -> list[str]:
    return [name for name in dict.fromkeys(text.split(",")) if name]


def choices_of(page: str) -> dict[str, Any]:
    """The fields of `Selectors` that this page's links carry, with their defaults."""
    names = [part.name for part in fields(Selectors) if part.name.partition("_")[0] == page]
    return {name: getattr(Selectors(), name) for name in names} if page in _PAGES_WITH_CHOICES else {}


_SWITCH = {"0": False, "1": True}.__getitem__
# A page's controls fall back on their first option, so its choices need only be of the right type.
_BY_TYPE: dict[type, Callable[[str], Any]] = {bool: _SWITCH, str: str, list: _names}
_CHOICE_PARSERS = {
    name: _BY_TYPE[type(default)] for page in _PAGES_WITH_CHOICES for name, default in choices_of(page).items()
}
_PARSERS: dict[str, Callable[[str], Any]] = {
    **{
        number.name: _number(number.low, number.high, number.number_type)
        for number in (*SLIDERS.values(), SEED, N_FOLDS)
    },
    **{name: _choice(choice.options) for name, choice in CHOICES.items()},
    **dict.fromkeys(("look_alike", "subsample", "truth", "blend", "cooccurrence"), _SWITCH),
    **dict.fromkeys(("large", "revealed", "intro"), _SWITCH),
    **{switch.name: _SWITCH for switch in JURY_SWITCHES},
    **dict.fromkeys(("focus", "sample"), _number(0, 10**6)),
    "dataset": _choice([*DATASETS, UPLOAD, DRAWING]),
    "train_size": _train_size,
    "partition": _partition,
    "lesson": str,
    "drawing": checked_code,
    **_CHOICE_PARSERS,
}
_KEYS = {name: name for name in _PARSERS} | {"n_neighbors": "k", "n_folds": "folds"}
_NAMES = {key: name for name, key in _KEYS.items()} | {"n_neighbors": "n_neighbors"}


def to_query(settings: Settings, view: View, choices: Mapping[str, Any]) -> dict[str, str]:
    values = vars(settings.by_name()) | vars(view) | dict(choices)
    defaults = vars(usual_settings(settings.dataset)) | vars(View()) | {"dataset": START.dataset}
    defaults |= {name: getattr(Selectors(), name) for name in choices}
    return {"v": VERSION} | {_KEYS[name]: _as_text(value) for name, value in values.items() if value != defaults[name]}


def _as_text(value: Any) -> str:
    return ",".join(value) if isinstance(value, list) else str(int(value) if isinstance(value, bool) else value)


def from_query(query: Mapping[str, str], base: Settings | None = None) -> Link:
    """`base` takes the place of the link's defaults."""
    version = query.get("v", "1")
    if version not in ("1", VERSION):
        notice = "This link is not from this version of UCL Explorer, so the defaults are shown."
        return Link(START, View(), {}, [notice])
    values, ignored = {}, []
    for key, text in query.items():
        try:
            if key != "v":
                values[_NAMES[key]] = _PARSERS[_NAMES[key]](text)
        except (KeyError, ValueError, OverflowError):
            ignored.append(f"{key[:30]}={text[:30]}")
    if values.get("tau_low", 0) > values.get("tau_high", 1):
        ignored.append(f"tau_low={values.pop('tau_low')} above tau_high={values.pop('tau_high')}")
    if values.get("dataset") == DRAWING and not values.get("drawing"):
        ignored.append(f"dataset={values.pop('dataset')} without a drawing")
    view = View(**{name: values.pop(name) for name in vars(View()) if name in values})
    choices = {name: values.pop(name) for name in _CHOICE_PARSERS if name in values}
    notices = [f"The link's {', '.join(ignored[:8])} made no sense, so the defaults are used there."] if ignored else []
    base = base or _defaults(version, values.get("dataset"))
    return Link(base.with_changes(**values), view, choices, notices)


def _defaults(version: str, dataset: str | None) -> Settings:
    if version == VERSION:
        return usual_settings(dataset or START.dataset)
    return Settings(r=usual_r(dataset or Settings.dataset))

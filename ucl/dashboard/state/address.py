"""A visitor's choices, to and from the query of a page's address.

Only what differs from its dataset's usual settings is written.
"""

import math
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any, NamedTuple

from ucl._parameters import AUTO, CLUSTERING, LIFT_RATIO, N_FOLDS, RIDGE, SEED, SLIDERS, TRAIN_SIZE
from ucl.dashboard.state.old_links import upgraded
from ucl.dashboard.state.started_with import offered_strategies, rule_sliders, starting_choices, user_code
from ucl.datasets.drawing import checked_code
from ucl.panels.choices import DRAWING, REPEATS, SETTING_NAMES, Choices
from ucl.panels.sources import DATASETS
from ucl.panels.studies import MOST_REPEATS
from ucl.stages.strategies import STRATEGIES, Strategy
from ucl.trials.methods import SWITCHES
from ucl.trials.preparation import usual_settings
from ucl.trials.settings import CHOICES, UPLOAD, Settings
from ucl.trials.user_code import USER_PARTS, UserPart, plain

VERSION = "2"
START = Choices().settings
"""What an address without a query shows."""
_ON_EVERY_PAGE = ("focus", "sample", "item", "changes", "lesson", "revealed", "guess", "intro", "drawing", "large")
EXPERIMENT_PAGES = ("sensitivity", "ablation", "compare")
_OF_RESULT_FILES = ("result_id", "file_study", "file_reference", "file_measure")
_STRATEGIES_OF_A_LINK = ("pun", "pn", "u-dropped", "candidates", "none", "oracle")
_PAGES_WITH_CHOICES = (*EXPERIMENT_PAGES, "lift", "playground", "results")


class Link(NamedTuple):
    settings: Settings
    others: dict[str, Any]
    """The values that it gives for other fields of `Choices`."""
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


def _part(setting: str, built_in: Collection[str] = ()) -> Callable[[str], str | UserPart]:
    return lambda name: name if name in built_in else user_code().parts_for(setting)[name]


def _ridge(text: str) -> float | str:
    return AUTO if text == AUTO else _number(RIDGE.low, RIDGE.high, float)(text)


def _rule_arguments(text: str) -> tuple[tuple[str, Any], ...]:
    def parse(key: str, value: str) -> tuple[str, Any]:
        slider = rule_sliders()[key]
        return key, _number(slider.low, slider.high, slider.number_type)(value)

    return tuple(sorted(dict(parse(*pair.partition("=")[::2]) for pair in _names(text)).items()))


def _train_size(text: str) -> int:
    return 0 if text == "0" else _number(TRAIN_SIZE.low, TRAIN_SIZE.high)(text)


def _names(text: str) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(text.split(",")) if name)


def _own_choices(page: str) -> list[str]:
    return [name for name in vars(Choices()) if page in _PAGES_WITH_CHOICES and name.partition("_")[0] == page]


@cache
def defaults_on(page: str) -> dict[str, Any]:
    """Return the choices beside the settings that this page's links carry, with their defaults."""
    names = (*_ON_EVERY_PAGE, *_own_choices(page), *(_OF_RESULT_FILES if page in EXPERIMENT_PAGES else ()))
    defaults = {name: getattr(starting_choices(), name) for name in names}
    if page == "ablation":
        # What a link shows where it is silent is part of the format, whatever a new visitor starts with.
        strategies = (*_STRATEGIES_OF_A_LINK, *(rule.name for rule in user_code().strategies))
        defaults |= {"ablation_strategies": strategies, "ablation_changes": True}
    return defaults | ({"playground_preset": "spirals"} if page == "playground" else {})


_SWITCH = {"0": False, "1": True}.__getitem__
# A page's controls fall back on their first option, so most of its choices need only be of the right type.
_BY_TYPE: dict[type, Callable[[str], Any]] = {bool: _SWITCH, str: str, tuple: _names}
_OWN_TYPES = {name: type(getattr(Choices, name)) for page in _PAGES_WITH_CHOICES for name in _own_choices(page)}
_PARSERS: dict[str, Callable[[str], Any]] = {
    **{name: _BY_TYPE[kind] for name, kind in _OWN_TYPES.items() if kind in _BY_TYPE},
    **{
        number.name: _number(number.low, number.high, number.number_type)
        for number in (*SLIDERS.values(), SEED, N_FOLDS, LIFT_RATIO)
    },
    **{name: _choice(choice.options) for name, choice in CHOICES.items()},
    **dict.fromkeys(("look_alike", "subsample", "truth", "equal_prototypes", *SWITCHES), _SWITCH),
    **dict.fromkeys(("large", "changes", "revealed", "intro", "results_makes_candidates"), _SWITCH),
    **dict.fromkeys(("focus", "sample", "item", "guess", "lift_label", "file_study"), _number(0, 10**6)),
    "dataset": _choice([*DATASETS, UPLOAD, DRAWING]),
    "train_size": _train_size,
    "partition": _partition,
    "ridge": _ridge,
    "rule_arguments": _rule_arguments,
    **{name: _part(name, CLUSTERING.options if name == CLUSTERING.name else ()) for name in USER_PARTS},
    **dict.fromkeys(REPEATS, _number(0, MOST_REPEATS)),
    **dict.fromkeys(("result_id", "file_reference", "file_measure", "lesson", "upload_id"), str),
    "drawing": checked_code,
}
_KEYS = {name: name for name in _PARSERS} | {"n_neighbors": "k", "n_folds": "folds", "upload_id": "file"}
_KEYS["result_id"] = "result"
_NAMES = {key: name for name, key in _KEYS.items()}


def to_query(choices: Choices, page: str) -> dict[str, str]:
    settings = choices.settings
    defaults = vars(usual_settings(settings.dataset)) | {"dataset": START.dataset} | defaults_on(page)
    values = {name: plain(value) for name, value in vars(settings).items()}
    values |= {name: getattr(choices, name) for name in defaults_on(page)}
    if page != "playground" and settings.dataset != DRAWING:
        del values["drawing"]
    if not choices.revealed:
        del values["guess"]
    unusual = {name: value for name, value in values.items() if value != defaults[name]}
    if settings.dataset == UPLOAD and choices.upload is not None and len(choices.uploads) > 1:
        unusual["upload_id"] = choices.upload.id
    return {"v": VERSION} | {_KEYS[name]: _as_text(value) for name, value in unusual.items()}


def _as_text(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(each if isinstance(each, str) else "=".join(map(str, each)) for each in value)
    return str(int(value) if isinstance(value, bool) else value)


def from_query(query: Mapping[str, str], base: Settings | None = None) -> Link:
    """`base` takes the place of the link's defaults."""
    query = upgraded(query, has_own_defaults=base is not None)
    if query["v"] != VERSION:
        notice = "This link is not from this version of UCL Explorer, so the defaults are shown."
        return Link(START, {}, [notice])
    values, ignored = {}, []
    for key, text in query.items():
        try:
            if key != "v":
                values[_NAMES[key]] = _PARSERS[_NAMES[key]](text)
        except (KeyError, ValueError, OverflowError):
            ignored.append(f"{key[:30]}={text[:30]}")
    has_two_cuts = Settings(partition=values.get("partition", Settings.partition)).has_two_cuts
    if has_two_cuts and values.get("tau_low", 0) > values.get("tau_high", 1):
        ignored.append(f"tau_low={values.pop('tau_low')} above tau_high={values.pop('tau_high')}")
    if values.get("dataset") == DRAWING and not values.get("drawing"):
        ignored.append(f"dataset={values.pop('dataset')} without a drawing")
    others = {name: values.pop(name) for name in values.keys() - SETTING_NAMES}
    notices = [f"The link's {', '.join(ignored[:8])} made no sense, so the defaults are used there."] if ignored else []
    base = base or usual_settings(values.get("dataset", START.dataset))
    return Link(base.with_changes(**values), others, notices)

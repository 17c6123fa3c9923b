"""What the visitor does in the browser, which numbers each action and repeats it until it is confirmed."""

import logging
import threading
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl
from weakref import WeakKeyDictionary

from ucl._parameters import LIFT_RATIO, SLIDERS, TRAIN_SIZE, Parameter
from ucl._runtime.jobs import Urgency
from ucl.dashboard.state import navigation
from ucl.dashboard.state.session import Session
from ucl.dashboard.state.started_with import rule_sliders
from ucl.dashboard.state.workspace import Refusal
from ucl.datasets.drawing import checked_code
from ucl.datasets.errors import DatasetError
from ucl.lessons import course
from ucl.panels.choices import DRAWING, Changes, Choices
from ucl.panels.own_data.resolving import brought_review, review_key
from ucl.panels.panel import View
from ucl.panels.sources import DATASETS
from ucl.trials.preparation import with_dataset
from ucl.trials.settings import UPLOAD

_SLIDERS: dict[str, Parameter[Any]] = SLIDERS | {TRAIN_SIZE.name: TRAIN_SIZE, LIFT_RATIO.name: LIFT_RATIO}
_MOST_REFUSALS = 100
_locks: WeakKeyDictionary[Session, threading.Lock] = WeakKeyDictionary()


def slider_values(choices: Choices) -> dict[str, float | str | None]:
    of_rules = {key: slider.default for key, slider in rule_sliders().items()} | dict(choices.settings.rule_arguments)
    return {name: choices.value_of(name) for name in _SLIDERS} | of_rules


def apply_actions(visitor: Session, message: Mapping[str, Any]) -> None:
    """Apply, in order, those of the message's actions that have not been applied before."""
    with _locks.setdefault(visitor, threading.Lock()), visitor.workplace.working(Urgency.PAGE):
        if address := message.get("address"):
            query = dict(parse_qsl(address.removeprefix("?"), keep_blank_values=True))
            visitor.change(**navigation.opening(visitor.choices, visitor.page or "", query))
        sender = str(message["sender"])
        if visitor.confirmed[0] != sender:
            visitor.refusals, visitor.confirmed = (), (sender, 0)
        for action in message["actions"]:
            if (number := int(action["number"])) <= visitor.confirmed[1]:
                continue
            if reason := _try_to_apply(visitor, action):
                visitor.refusals = (*visitor.refusals, (number, reason))[-_MOST_REFUSALS:]
            # An action that failed is confirmed all the same, or the browser would repeat it for ever.
            visitor.confirmed = (sender, number)


def _try_to_apply(visitor: Session, action: Mapping[str, Any]) -> str:
    """Return why the action was not applied, or nothing if it was."""
    try:
        _apply(visitor, action)
    except Refusal as refusal:
        return str(refusal)
    except Exception:
        logging.getLogger(__name__).exception("An action of the kind %.40r failed.", action.get("kind"))
        return "The server failed on it. Try again."
    return ""


def _apply(visitor: Session, action: Mapping[str, Any]) -> None:
    match action["kind"]:
        case "set":
            visitor.change(**_setting(visitor.choices, action["values"]))
            visitor.is_dragging = bool(action["isDragging"])
        case "event":
            _handle(visitor, action["panel"], action["target"], action.get("event", {}))
        case "decision":
            decide(visitor, action)
        case "request":
            pass  # it went to Streamlit, and is confirmed once the script that answers it has ended
        case kind:
            raise ValueError(f"There is no action of the kind {kind!r}.")


def _setting(choices: Choices, values: Mapping[str, Any]) -> Changes:
    changes, settings = {name: _checked(name, value) for name, value in values.items()}, choices.settings
    for key in changes.keys() & rule_sliders().keys():
        value = changes.pop(key)
        settings = settings.with_rule_argument(key, None if value == rule_sliders()[key].default else value)
        changes["rule_arguments"] = settings.rule_arguments
    return changes


def _checked(name: str, value: Any) -> Any:
    if name == "drawing":
        return checked_code(value)
    if name == "story_step":
        return range(len(course.story().steps))[value]
    if name == "playground_point":
        return str(value)[:7]
    parameter = (_SLIDERS | rule_sliders())[name]
    if not parameter.low <= value <= parameter.high:
        raise ValueError(f"{name} must be from {parameter.low} to {parameter.high}; got {value}.")
    return parameter.number_type(value)


def _handle(visitor: Session, panel: str, target: str, event: Mapping[str, Any]) -> None:
    """A button or a chart that has gone since the click does nothing."""
    drawn = visitor.drawn.get(panel)
    if drawn is not None and target in drawn.rendered.handlers:
        visitor.change(**drawn.rendered.handlers[target](event) or {})
        drawn.was_pressed = True


def decide(visitor: Session, decision: Mapping[str, Any]) -> None:
    """Settle, skip, undo or reopen an item, or raise a `Refusal` that says why not.

    This needs no panel, so it works after a restart too.
    """
    key, row, verb = str(decision["key"]), int(decision["row"]), decision["verb"]
    visitor.workspace.refresh()
    shown = visitor.view()
    view = _view_of(key, shown)
    is_in_data, is_random = 0 <= row < len(view.source.X), bool(decision.get("isRandom"))
    if verb == "settle" and not (is_in_data and decision["name"] in view.source.class_names):
        raise Refusal("The data no longer has that row or that class.")
    if verb != "skip":
        check = (decision["name"], is_random) if verb == "settle" else None
        visitor.workspace.set_check(key, row, check, decision.get("was"), brought_review(view.source))
    if view is shown and is_in_data:
        skipped = view.choices.review_skipped
        visitor.change(
            review_skipped=skipped | {row} if verb == "skip" else skipped - {row},
            review_reopened=(row, is_random) if verb == "reopen" else None,
        )


def _view_of(key: str, shown: View) -> View:
    """Return a view of the data that has this review key. The tab may have moved on to other data since the key."""
    name, settings = key.partition(" ")[0], shown.settings
    in_use = shown.choices.upload.digest if settings.dataset == UPLOAD and shown.choices.upload else settings.dataset
    views = [shown] if name == in_use else []
    views += [
        shown.showing(with_dataset(settings, UPLOAD), upload=upload)
        for upload in shown.choices.uploads
        if upload.digest == name
    ]
    if name in (*DATASETS, DRAWING):
        views.append(shown.showing(with_dataset(settings, name)))
    try:
        return next(view for view in views if review_key(view) == key)
    except StopIteration:
        raise Refusal("Its data has been removed or changed meanwhile.") from None
    except DatasetError as error:
        raise Refusal(str(error)) from error

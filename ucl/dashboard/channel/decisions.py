"""Storing what a visitor decides about an item of her review. This needs no panel, so it works after a restart too."""

from collections.abc import Mapping
from typing import Any

from ucl.dashboard.state.session import Session
from ucl.dashboard.state.workspace import Refusal
from ucl.datasets.errors import DatasetError
from ucl.panels.choices import DRAWING
from ucl.panels.own_data.resolving import brought_review, review_key
from ucl.panels.sources import DATASETS
from ucl.panels.view import View
from ucl.trials.preparation import with_dataset
from ucl.trials.settings import UPLOAD


def decide(visitor: Session, decision: Mapping[str, Any]) -> None:
    """Settle, skip, undo or reopen an item, or raise a `Refusal` that says why not."""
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

"""The queue of items to check (assets/web/review.js). The browser holds a dozen, so a key brings the next at once."""

from collections import defaultdict
from itertools import islice
from typing import Any

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl.datasets.record import UNKNOWN, Dataset
from ucl.figures.pictures import picture_of
from ucl.figures.style import shortened
from ucl.panels.choices import NO_REVIEW_FILTERS
from ucl.panels.own_data.class_keys import class_keys
from ucl.panels.own_data.resolving import checks_in, problem_in, refits, review_in, review_key
from ucl.panels.own_data.review import filtered_reads, item_title, narrowed_rows
from ucl.panels.panel import panel
from ucl.panels.phrases import first_few
from ucl.panels.values import Value, Widget
from ucl.panels.view import View
from ucl.review.assessment import Assessment
from ucl.review.queue import Turn, nearest_settled, next_turns, settled_labels
from ucl.review.tables import majority

_ITEMS_AHEAD, _NEIGHBOURS, _FEATURES_SHOWN, _VOTERS_SHOWN = 12, 5, 12, 6
_LATEST_CHECKS = 200
"""The browser is told this many, to see whether another tab has checked the item that it shows."""
_LONGEST_TEXT = 3000


@panel(reads=lambda choices: filtered_reads(choices) | {"review_reopened"})
def queue(view: View) -> Value:
    """Until there is a fit, the data has no items, and the browser goes on with any that it holds."""
    review, keys = review_in(view), class_keys(view.source.class_names)
    data = {
        "key": review_key(view),
        "classes": list(view.source.class_names),
        "keys": keys.fixed,
        "spareKeys": keys.spare,
        "latest": [(row, name) for row, (name, _) in list(review.items())[-_LATEST_CHECKS:]],
    }
    assessment = refits(view).latest
    return Widget("review", data if assessment is None else data | _items(view, assessment))


def _items(view: View, assessment: Assessment) -> dict[str, Any]:
    problem, review, checks, choices = problem_in(view), review_in(view), checks_in(view), view.choices
    skipped = [row for row in choices.review_skipped if row < len(view.source.X)]
    turns = next_turns(assessment, checks, _ITEMS_AHEAD, skipped, narrowed_rows(view, assessment))
    last = [Turn(row, checks[row].is_random) for row in list(checks)[-1:]]
    reopened = [Turn(*turn) for turn in [choices.review_reopened] if turn and turn[0] not in checks]
    every, settled = [*turns, *last, *reopened], settled_labels(problem, checks)
    neighbours = nearest_settled(problem, settled, [turn.row for turn in every], _NEIGHBOURS)
    items = {
        turn: _item(assessment, turn, near, settled) | {"was": review[turn.row][0] if turn.row in review else None}
        for turn, near in zip(every, neighbours, strict=True)
    }
    return {
        "model": str(hash(problem.trial.key)),
        "filters": str(hash(tuple(map(choices.value_of, NO_REVIEW_FILTERS)))),
        "items": [items[turn] for turn in turns],
        "previous": items[last[0]] if last else None,
        "reopened": items[reopened[0]] if reopened else None,
    }


def _look(data: Dataset, row: int, longest_text: int) -> dict[str, Any]:
    words = data.texts[row] if data.texts else ""
    return {"title": item_title(data, row), "picture": picture_of(data, row), "text": shortened(words, longest_text)}


def _measurements(data: Dataset, row: int) -> str:
    """Word the row's own values. Pixels, and features that were made of a text or a vector, tell a reader nothing."""
    encoding = data.reading.encoding if data.reading else None
    values = zip(data.feature_names, data.X[row], strict=False)
    if encoding is None:
        numbers, levels = [] if data.images is not None else list(islice(values, _FEATURES_SHOWN + 1)), []
    else:
        numbers = list(islice(values, len(encoding.numbers)))
        levels = [name for name, value in islice(values, sum(map(len, encoding.categories.values()))) if value == 1]
    worded = [f"{name} {'missing' if np.isnan(value) else format(value, '.6g')}" for name, value in numbers]
    return first_few([*worded, *levels], _FEATURES_SHOWN)


def _voters(data: Dataset, row: int) -> str:
    """Word who voted for each class, the class with most votes first."""
    if (answers := data.answers) is None:
        return ""
    by_class: defaultdict[int, list[str]] = defaultdict(list)
    for vote in np.flatnonzero(answers.rows == row):
        by_class[answers.labels[vote]].append(shortened(answers.annotator_names[answers.annotators[vote]], 40))
    ordered = sorted(by_class.items(), key=lambda entry: -len(entry[1]))
    return " · ".join(f"“{data.class_names[label]}”: {first_few(names, _VOTERS_SHOWN)}" for label, names in ordered)


def _item(assessment: Assessment, turn: Turn, neighbours: list[int], settled: IntArray) -> dict[str, Any]:
    row, data = turn.row, assessment.problem.source
    probabilities, offered = assessment.chances[row], assessment.problem.offered[row]
    votes = np.zeros(len(offered), dtype=int) if data.votes is None else data.votes[row]
    listed = np.union1d(np.flatnonzero(offered | (votes > 0)), assessment.labels[row])
    return _look(data, row, _LONGEST_TEXT) | {
        "row": row,
        "isRandom": turn.is_random,
        "reason": _reason(assessment, turn),
        "features": _measurements(data, row),
        "voters": _voters(data, row),
        "choice": int(assessment.labels[row]),
        "sureness": _sureness(assessment, row),
        "majority": None if data.votes is None else int(majority(votes[None])[0]),
        "options": [
            {"label": label, "votes": int(votes[label]), "isCandidate": bool(offered[label])}
            for label in listed[np.argsort(-probabilities[listed], kind="stable")].tolist()
        ],
        "neighbours": [_look(data, other, 90) | {"label": int(settled[other])} for other in neighbours],
    }


def _sureness(assessment: Assessment, row: int) -> str:
    """Only a calibrated confidence is worded as a percentage."""
    confidence = min(assessment.confidence[row], 0.99)
    return f"score {confidence:.2f}" if assessment.calibration is None else f"{confidence:.0%}"


def _reason(assessment: Assessment, turn: Turn) -> str:
    if turn.is_random:
        return "A random check. These show how good the other labels are, so please don't skip it."
    if not assessment.is_flagged[turn.row]:
        return ""
    problem, label = assessment.problem, assessment.labels[turn.row]
    known, names = problem.known[turn.row], problem.source.class_names
    doubt = (
        "Its candidates are probably all wrong"
        if known == UNKNOWN
        else f"Its label, “{names[known]}”, is probably wrong"
    )
    if problem.candidates[turn.row, label]:
        return f"{doubt}, but no other class is likelier."
    return f"{doubt}: the other items point to “{names[label]}”."

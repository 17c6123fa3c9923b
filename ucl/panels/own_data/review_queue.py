"""The queue of items to check (assets/web/review.js). The browser holds a dozen, so a key brings the next at once."""

from typing import Any

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl.datasets.record import UNKNOWN, Dataset, row_name, rows_in_file
from ucl.experiments.resolving.assessment import Assessment
from ucl.experiments.resolving.queue import Turn, nearest_settled, next_turns, settled_labels
from ucl.experiments.resolving.tables import majority
from ucl.figures.pictures import picture_of
from ucl.figures.style import shortened
from ucl.panels.choices import NO_REVIEW_FILTERS
from ucl.panels.own_data.resolving import checks_in, problem_in, refits, review_key
from ucl.panels.own_data.review import filtered_reads, narrowed_rows
from ucl.panels.panel import panel
from ucl.panels.phrases import first_few
from ucl.panels.values import Value, Widget
from ucl.panels.view import View

_ITEMS_AHEAD, _NEIGHBOURS, _FEATURES_SHOWN = 12, 5, 8
_LONGEST_TEXT = 3000


@panel(reads=filtered_reads)
def queue(view: View) -> Value:
    if (assessment := refits(view).latest) is None:
        return None
    problem, checks, choices = problem_in(view), checks_in(view), view.choices
    skipped = [row for row in choices.review_skipped if row < len(view.source.X)]
    turns = next_turns(assessment, checks, _ITEMS_AHEAD, skipped, narrowed_rows(view, assessment))
    last = [Turn(row, checks[row].is_random) for row in list(checks)[-1:]]
    settled = settled_labels(problem, checks)
    neighbours = nearest_settled(problem, settled, [turn.row for turn in turns + last], _NEIGHBOURS)
    items = [_item(assessment, turn, near, settled) for turn, near in zip(turns + last, neighbours, strict=True)]
    data = {
        "key": review_key(view),
        "scope": str(hash((problem.trial.key, *map(choices.value_of, NO_REVIEW_FILTERS)))),
        "classes": list(view.source.class_names),
        "items": items[: len(turns)],
        "previous": items[-1] if last else None,
    }
    return Widget("review", data)


def _look(data: Dataset, row: int, longest_text: int) -> dict[str, Any]:
    words = data.texts[row] if data.texts else ""
    title = row_name(data, row) if data.row_names else f"row {rows_in_file(data)[row]}"
    return {"title": shortened(title, 80), "picture": picture_of(data, row), "text": shortened(words, longest_text)}


def _item(assessment: Assessment, turn: Turn, neighbours: list[int], settled: IntArray) -> dict[str, Any]:
    row, data = turn.row, assessment.problem.source
    probabilities, offered = assessment.resolution.probabilities[row], assessment.problem.offered[row]
    votes = np.zeros(len(offered), dtype=int) if data.votes is None else data.votes[row]
    listed = np.flatnonzero(offered | (votes > 0))
    values = [
        f"{name} {value:.4g}"
        for name, value in zip(data.feature_names[: _FEATURES_SHOWN + 1], data.X[row], strict=False)
    ]
    return _look(data, row, _LONGEST_TEXT) | {
        "row": row,
        "isRandom": turn.is_random,
        "reason": _reason(assessment, turn),
        "features": "" if data.images is not None or data.texts else first_few(values, _FEATURES_SHOWN),
        "choice": int(assessment.labels[row]),
        "confidence": float(assessment.confidence[row]),
        "majority": None if data.votes is None else int(majority(votes[None])[0]),
        "options": [
            {"label": label, "votes": int(votes[label]), "isCandidate": bool(offered[label])}
            for label in listed[np.argsort(-probabilities[listed], kind="stable")].tolist()
        ],
        "neighbours": [_look(data, other, 90) | {"label": int(settled[other])} for other in neighbours],
    }


def _reason(assessment: Assessment, turn: Turn) -> str:
    if turn.is_random:
        return "A random check. These show how good the other labels are, so please don't skip it."
    if not assessment.is_flagged[turn.row]:
        return ""
    opinion, names = assessment.resolution.out_of_sample, assessment.problem.source.class_names
    wrong = (
        "Its candidates are probably all wrong"
        if assessment.problem.known[turn.row] == UNKNOWN
        else "Its label is probably wrong"
    )
    return (
        f"{wrong}." if opinion is None else f"{wrong}: the other items point to “{names[opinion[turn.row].argmax()]}”."
    )

"""The queue of items to check. The browser holds the next dozen, so that a key brings the next one at once."""

from functools import partial
from typing import Any

import numpy as np

from ucl._numerics.arrays import BoolArray, IntArray
from ucl.dashboard.state.records import ReviewProgress
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import component, text
from ucl.datasets.readers.reading import Check
from ucl.datasets.record import UNKNOWN, Dataset, row_name, rows_in_file
from ucl.experiments.resolving.assessment import Assessment
from ucl.experiments.resolving.problem import Checks, Problem
from ucl.experiments.resolving.queue import Turn, nearest_settled, next_turns, settled_labels
from ucl.experiments.resolving.tables import majority
from ucl.figures.pictures import picture_of
from ucl.figures.style import shortened

_ITEMS_AHEAD, _NEIGHBOURS, _FEATURES_SHOWN = 12, 5, 8
_LONGEST_TEXT = 3000


def show(
    problem: Problem, assessment: Assessment, checks: Checks, review: ReviewProgress, among: BoolArray | None
) -> None:
    turns = next_turns(assessment, checks, _ITEMS_AHEAD, review.skipped, among)
    last = [Turn(row, checks[row].is_random) for row in list(checks)[-1:]]
    settled = settled_labels(problem, checks)
    neighbours = nearest_settled(problem, settled, [turn.row for turn in turns + last], _NEIGHBOURS)
    items = [_item(assessment, turn, near, settled) for turn, near in zip(turns + last, neighbours, strict=True)]
    scope = (review.fit_key, review.search, review.label, review.only_flagged, id(review.lassoed))
    data = {
        "kind": "review",
        "key": review.key,
        "scope": str(hash(scope)),
        "classes": list(problem.source.class_names),
        "items": items[: len(turns)],
        "previous": items[-1] if last else None,
    }
    component.mount_with_inbox("review", data, partial(_receive, problem.source, review))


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
        "features": "" if data.images is not None or data.texts else text.first_few(values, _FEATURES_SHOWN),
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


def _receive(data: Dataset, review: ReviewProgress, decisions: list[dict[str, Any]]) -> None:
    changes: list[tuple[int, Check | None]] = []
    for decision in decisions:
        row, action = int(decision["row"]), decision["action"]
        if decision["key"] != review.key or not 0 <= row < len(data.X):
            continue
        review.skipped.discard(row)
        if action == "skip":
            review.skipped.add(row)
        elif action == "undo":
            changes.append((row, None))
        elif decision["label"] in range(len(data.class_names)):
            changes.append((row, Check(int(decision["label"]), bool(decision["isRandom"]))))
    if changes:
        session().workspace.record_checks(review.key, data, changes)

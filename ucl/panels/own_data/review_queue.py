"""Where a visitor decides: the queue of items to check, and the list of her checks.

assets/web/review.js holds a dozen items, so a key brings the next at once. assets/web/checks.js draws the list.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import IntArray
from ucl.datasets.record import UNKNOWN, Dataset
from ucl.figures.pictures import picture_of
from ucl.figures.style import shortened
from ucl.panels.choices import NO_REVIEW_FILTERS
from ucl.panels.own_data.resolving import as_spelled_in, checks_in, problem_in, refits, review_in, review_key
from ucl.panels.own_data.review import class_menu, filtered_reads, item_title, narrowed_rows, rows_matching
from ucl.panels.panel import Step, View, panel
from ucl.panels.phrases import first_few
from ucl.panels.values import Button, Caption, Heading, Line, Notice, Value, Widget
from ucl.review.assessment import Assessment
from ucl.review.queue import Turn, nearest_settled, next_turns, settled_labels

_ITEMS_AHEAD, _NEIGHBOURS, _FEATURES_SHOWN, _VOTERS_SHOWN = 12, 5, 12, 6
_LATEST_CHECKS = 200
"""The browser is told this many, to see whether another tab has checked the item that it shows."""
_LONGEST_TEXT = 3000
_DIGITS, _LETTERS = "1234567890", "abcdefghijklmnopqrstuvwxyz"
_NUMBER = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)?")
_CHECKS_A_PAGE = 10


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


class ClassKeys(NamedTuple):
    fixed: list[str]
    """Each class's key, which it keeps from item to item; empty if it has none."""
    spare: list[str]
    """With too many classes for a key each, these go to each item's candidates in turn."""


def class_keys(names: Sequence[str]) -> ClassKeys:
    """Give each class a key. A key that looks like a class's name means that class, or nothing."""
    wanted = [_key_in(name) for name in names]
    exact = [name.casefold() for name in names]
    # Of "1" and "1 or more", the first gets the key. Of "1 up" and "1 down", neither does.
    own = [
        key if wanted.count(key) == 1 or (name == key and exact.count(key) == 1) else ""
        for name, key in zip(exact, wanted, strict=True)
    ]
    has_numbers = any(re.search(r"\d", name) for name in names)
    free = [key for key in (_LETTERS if has_numbers else _DIGITS + _LETTERS) if key not in wanted]
    if own.count("") > len(free):
        return ClassKeys(own, free)
    unused = iter(free)
    return ClassKeys([key or next(unused) for key in own], [])


def _key_in(name: str) -> str:
    """Return the one digit or lone letter that a name holds, as in "7", "class_7" or "grade B"; else nothing."""
    numbers = _NUMBER.findall(name)
    marks = [number.lstrip("0") or "0" for number in numbers] or [
        word for word in name.casefold().split() if len(word) == 1
    ]
    return marks[0] if len(marks) == 1 and marks[0] in {*_DIGITS, *_LETTERS} else ""


@panel(reads=Step.DATA | {"reviews", "review_search", "review_label", "review_page"})
def check_list(view: View) -> Value:
    review, usable, source = review_in(view), checks_in(view), view.source
    if not review:
        return None
    unusable = [row for row in review if row not in usable]
    rows = [*unusable, *_narrowed(view, list(usable)[::-1])]
    page = min(view.choices.review_page, max(len(rows) - 1, 0) // _CHECKS_A_PAGE)
    first = page * _CHECKS_A_PAGE
    shown = rows[first : first + _CHECKS_A_PAGE]
    spelled = as_spelled_in(source, review)
    entries = [
        {"row": row, "title": _title(view, row), "name": review[row][0], "isRandom": review[row][1]}
        | {"shown": spelled[row][0], "isInData": 0 <= row < len(source.X)}
        for row in shown
    ]
    matching = "" if len(rows) == len(review) else f", {len(rows):,} of which match the search and the class above"
    warning = f"Left out, since the data lacks the row or the class: {counted(len(unusable), 'check')}, listed first."
    paging: list[Value] = [
        Button("Newer", {"review_page": page - 1}, "tertiary", is_disabled=page == 0),
        Caption(f"{first + 1:,} to {first + len(shown):,} of {len(rows):,}"),
        Button("Older", {"review_page": page + 1}, "tertiary", is_disabled=first + len(shown) == len(rows)),
    ]
    return [
        Heading("Your checks", f"{len(review):,} in all{matching}; the newest come first"),
        Notice(warning, "warning") if unusable else None,
        Widget("checks", {"key": review_key(view), "classes": list(source.class_names), "checks": entries}),
        Line(paging) if len(rows) > _CHECKS_A_PAGE else None,
    ]


def _narrowed(view: View, rows: list[int]) -> list[int]:
    words, label, checks = view.choices.review_search.strip(), class_menu(view).chosen, checks_in(view)
    is_found = rows_matching(view.source, words) if words else None
    return [row for row in rows if (is_found is None or is_found[row]) and label in (UNKNOWN, checks[row].label)]


def _title(view: View, row: int) -> str:
    n_rows = len(view.source.X)
    return item_title(view.source, row) if 0 <= row < n_rows else f"row {row + 1:,} of {n_rows:,}"

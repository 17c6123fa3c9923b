"""Which rows a person should check next."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, IntArray
from ucl._numerics.distances import distances
from ucl.datasets.record import UNKNOWN, has_features
from ucl.review.assessment import Assessment
from ucl.review.resolution import Checks, Problem

RANDOM_EVERY = 4


class Turn(NamedTuple):
    row: int
    is_random: bool


def next_turns(
    assessment: Assessment, checks: Checks, count: int, skipped: Collection[int] = (), among: BoolArray | None = None
) -> list[Turn]:
    """The flagged rows and then the likeliest errors, with a random row as every fourth.

    `checks` may be newer than the assessment.
    Rows that a person has narrowed down to `among` are no random sample, so then there are none.
    """
    is_waiting = np.ones(len(assessment.labels), dtype=bool)
    is_waiting[[*checks, *skipped]] = False
    is_open = assessment.problem.known == UNKNOWN
    is_open[list(assessment.checks)] = True  # one of those may have been undone since
    order = np.lexsort((assessment.scores, ~assessment.is_flagged))
    if among is not None:
        return [Turn(row, False) for row in order[(is_waiting & among)[order]][:count].tolist()]
    doubtful = order[(is_waiting & (is_open | assessment.is_flagged))[order]][:count].tolist()
    shuffled = np.random.default_rng(assessment.problem.settings.seed).permutation(len(order))
    by_chance = shuffled[(is_waiting & is_open)[shuffled]][:count].tolist()

    turns: dict[int, Turn] = {}
    n_random = sum(check.is_random for check in checks.values())
    while len(turns) < count and (doubtful or by_chance):
        is_due = RANDOM_EVERY * (n_random + 1) <= len(checks) + len(turns) + 1
        is_random = bool(by_chance) and (is_due or not doubtful)
        if (row := (by_chance if is_random else doubtful).pop(0)) not in turns:
            turns[row], n_random = Turn(row, is_random), n_random + is_random
    return list(turns.values())


def nearest_settled(problem: Problem, settled: IntArray, rows: list[int], count: int) -> list[list[int]]:
    """For each row, the nearest others whose label is settled. `settled` is −1 for those whose is not."""
    others = np.flatnonzero(settled != UNKNOWN)
    if not len(others) or not rows or not has_features(problem.source):
        return [[] for _ in rows]
    X = problem.trial.X
    nearest = others[np.argsort(distances(X[rows], X[others]), axis=1)[:, : count + 1]]
    return [[other for other in near.tolist() if other != row][:count] for row, near in zip(rows, nearest, strict=True)]


def settled_labels(problem: Problem, checks: Checks) -> IntArray:
    """Those that are checked, known, or their row's only candidate; −1 elsewhere."""
    candidates = problem.candidates
    labels = np.where(candidates.sum(axis=1) == 1, candidates.argmax(axis=1), UNKNOWN)
    labels[list(checks)] = [check.label for check in checks.values()]
    return labels

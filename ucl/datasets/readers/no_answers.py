"""Telling the words by which people give no answer from the names of classes."""

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.datasets.readers import limits
from ucl.datasets.readers.ballots import Ballots, count_by_item
from ucl.datasets.readers.label_text import AMBIGUOUS_GAPS, GAPS, SKIPS, marks_unknown
from ucl.datasets.readers.options import quoted
from ucl.datasets.readers.questions import Question


def find_no_answers(truth: Ballots | None, sets: Ballots | None, are_votes: bool, item_of_row: IntArray) -> set[str]:
    offered, labels = sets.names if sets else set(), truth.names if truth else set()
    names = offered | labels
    found = {name for name in names if name.casefold() in GAPS and not (name == "-" and "+" in names)}
    found |= {name for name in offered - labels if name.casefold() in SKIPS}
    ambiguous = {name for name in names if name.casefold() in AMBIGUOUS_GAPS}
    if marks_unknown(names - found - ambiguous) or (sets and "-1" in labels - offered):
        found.add("-1")
    if sets:
        found |= ambiguous - offered  # no true label lies outside everybody's candidates
    if not sets or sets.classes:
        return found
    open_words = offered - found
    if not are_votes:
        in_sets = {name for content in sets.contents if len(content) > 1 for name in content}
        return found | (open_words & ambiguous) - labels - in_sets
    doubtful = {name for name in (open_words & ambiguous) - labels if name.casefold() != "none"}
    doubtful |= {"-1"} if open_words - doubtful == {"-1", "0", "1"} else set()
    return found | {name for name in sorted(doubtful) if _is_abstention(name, open_words, sets, item_of_row, found)}


def _is_abstention(word: str, names: set[str], sets: Ballots, item_of_row: IntArray, found: set[str]) -> bool:
    """People agree on a class, whereas each abstains by herself. Ask where that does not decide it."""
    position = {name: place for place, name in enumerate([word, *sorted(names - {word})])}
    limits.check_classes(int(item_of_row.max()) + 1, len(position))
    own, *others = _agreement_by_class(count_by_item(sets, position, item_of_row))
    usual = np.median(others) if others else 0
    if usual > 0.1 and not usual / 3 <= own <= 2 * usual / 3:
        return bool(own < usual / 3)
    replies = {
        "It is no answer": {"no_answer": [word, *sorted(found)]},
        "It is a class": {"no_answer": sorted(found) or [""]},
    }
    raise Question.between(f"The vote {quoted(word)} could be a class, or could mean no answer.", replies)


def agreement(counts: IntArray) -> float:
    """Return how far beyond chance the votes on an item agree: 1 if always, and 0 if no more than by chance."""
    return float(_agreement_by_class(counts) @ counts.sum(axis=0) / max(counts.sum(), 1))


def _agreement_by_class(counts: IntArray) -> FloatArray:
    """Return Fleiss's kappa for each class: how far beyond chance a second vote on an item repeats a vote for it."""
    counts = counts.astype(float)
    pairs = (counts * (counts.sum(axis=1, keepdims=True) - 1)).sum(axis=0)
    repeated, chance = (counts * (counts - 1)).sum(axis=0) / np.maximum(pairs, 1), pairs / max(pairs.sum(), 1)
    return (repeated - chance) / np.maximum(1 - chance, 1e-9)

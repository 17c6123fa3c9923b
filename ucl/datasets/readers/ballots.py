"""The answers in a table's columns of labels, one for each person and item, and the words that are no answer."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from ucl._numerics.answers import Answers
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.readers import limits
from ucl.datasets.readers.label_text import AMBIGUOUS_GAPS, GAPS, SKIPS, class_name, marks_unknown, natural_order
from ucl.datasets.readers.named_classes import NamedClasses
from ucl.datasets.readers.options import Question, quoted

NOBODY = -1
_UNNAMED = "(not named)"


@dataclass
class Ballots:
    """Ballot i stands in row `rows[i]`, and names the classes in `contents[codes[i]]`."""

    rows: IntArray
    codes: IntArray
    contents: list[Counter[str]]
    classes: tuple[str, ...] = ()
    """Those that exist even if no ballot names them."""
    annotators: pd.Categorical | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    """How many ballots were taken away, by the reason."""

    @classmethod
    def of_cells(
        cls, columns: Sequence[pd.Series], named: NamedClasses, voters: Sequence[pd.Series | str] = ()
    ) -> "Ballots":
        """`voters` says for each column who filled it in, unless a cell does so itself."""
        found = [(place, each) for place, cell in enumerate(named.ballots.values()) for each in cell]
        found = [(place, each) for place, each in found if each.names or each.fault]
        cell_of_ballot = np.array([place for place, _ in found], dtype=int)
        in_cell = sparse.csr_array(
            (np.ones(len(found), bool), (cell_of_ballot, np.arange(len(found)))), (len(named.ballots), len(found))
        )
        distinct, parts = pd.Index(list(named.ballots)), []
        for cells in columns:
            codes, values = pd.factorize(cells)
            parts.append(in_cell[distinct.get_indexer(values)[codes]].tocoo())
        rows, codes = (np.concatenate([part.coords[axis] for part in parts]).astype(int) for axis in (0, 1))
        ballots = cls(rows, codes, [each.names for _, each in found], named.places)
        if named.has_annotators or voters:
            names = np.array([each.annotator for _, each in found], dtype=object)[codes]
            if voters:
                by_column = (
                    np.full(part.nnz, who, object) if isinstance(who, str) else who.to_numpy(object)[part.row]
                    for who, part in zip(voters, parts, strict=True)
                )
                names = np.where(names == "", np.concatenate(list(by_column)), names)
            ballots.annotators = _as_people(names)
        if any(each.fault for _, each in found):
            ballots.leave_out(np.array([each.fault for _, each in found], dtype=object)[codes])
        return ballots

    @classmethod
    def of_counts(cls, counts: IntArray, classes: tuple[str, ...], voters: pd.Series | None) -> "Ballots":
        """With `voters`, each row is one person's ballot. Without, each count is one, which is faster."""
        if voters is not None:
            patterns, codes = np.unique(counts, axis=0, return_inverse=True)
            contents = [+Counter(dict(zip(classes, pattern, strict=True))) for pattern in patterns.tolist()]
            return cls(np.arange(len(counts)), codes, contents, classes, _as_people(voters.to_numpy(object)))
        rows, places = np.nonzero(counts)
        codes, pairs = pd.factorize(counts[rows, places].astype(np.int64) * len(classes) + places)
        contents = [Counter({classes[pair % len(classes)]: pair // len(classes)}) for pair in pairs.tolist()]
        return cls(rows, codes, contents, classes)

    @property
    def names(self) -> set[str]:
        in_use = np.flatnonzero(np.bincount(self.codes))
        return {name for code in in_use for name in self.contents[code]} | set(self.classes)

    def drop(self, unwanted: Collection[str]) -> None:
        """Take names that are no classes out of every ballot."""
        self.contents = [Counter({k: n for k, n in content.items() if k not in unwanted}) for content in self.contents]
        self.classes = tuple(name for name in self.classes if name not in unwanted)

    def leave_out(self, faults: np.ndarray) -> None:
        """Take away the ballots that have a fault."""
        self.left_out.update(faults[faults != ""].tolist())
        self._keep(faults == "")

    def replaced(self, item_of_row: IntArray) -> tuple[BoolArray, int]:
        """Return which ballots their annotator sent again further down, and how many of those she changed."""
        assert self.annotators is not None
        same = pd.factorize(pd.Series([frozenset(content) for content in self.contents], dtype=object))[0]
        table = pd.DataFrame({"item": item_of_row[self.rows], "who": self.annotators.codes, "said": same[self.codes]})
        table = table[(table["who"] != NOBODY) & np.array([bool(each) for each in self.contents], bool)[self.codes]]
        is_replaced = np.zeros(len(self.rows), bool)
        is_replaced[table.index] = table.duplicated(["item", "who"], keep="last")
        return is_replaced, int(is_replaced.sum() - table.duplicated().sum())

    def entries(self, position: Mapping[str, int]) -> sparse.coo_array:
        """Return how often each ballot names each class."""
        cells = [
            (code, position[name], count)
            for code, content in enumerate(self.contents)
            for name, count in content.items()
            if name in position
        ]
        codes, classes, counts = np.array(cells, dtype=np.int32).reshape(-1, 3).T
        shape = (len(self.contents), max(position.values()) + 1)
        return sparse.csr_array((counts, (codes, classes)), shape=shape)[self.codes].tocoo()

    def as_answers(self, position: Mapping[str, int], item_of_row: IntArray) -> Answers | None:
        if self.annotators is None or (self.annotators.codes == NOBODY).all():
            return None
        named = self.entries(position)
        ballots, labels = np.repeat(named.row, named.data), np.repeat(named.col, named.data).astype(int)
        people = self.annotators.add_categories(_UNNAMED).fillna(_UNNAMED)[ballots].remove_unused_categories()
        items = item_of_row[self.rows[ballots]]
        return Answers(items, people.codes.astype(int), labels, tuple(people.categories), int(item_of_row.max()) + 1)

    def _keep(self, is_kept: BoolArray) -> None:
        self.rows, self.codes = self.rows[is_kept], self.codes[is_kept]
        self.annotators = None if self.annotators is None else self.annotators[is_kept]


def _as_people(names: np.ndarray) -> pd.Categorical:
    """The annotator 7 may also be spelled 7.0, and an empty cell is nobody."""
    codes, spellings = pd.factorize(names)
    people = pd.Index([class_name(spelling) for spelling in spellings], dtype=object)
    known = pd.Index(natural_order(set(people) - {"", _UNNAMED}), dtype=object)
    return pd.Categorical.from_codes(known.get_indexer(people)[codes], known)


def count_by_item(ballots: Ballots | None, position: Mapping[str, int], item_of_row: IntArray) -> IntArray:
    """Return how often each class is named for each item."""
    counts = np.zeros((item_of_row.max() + 1, max(position.values()) + 1), dtype=np.int32)
    if ballots:
        named = ballots.entries(position)
        np.add.at(counts.ravel(), item_of_row[ballots.rows[named.row]] * counts.shape[1] + named.col, named.data)
    return counts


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

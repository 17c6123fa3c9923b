"""Columns that must not become features, or push a text aside, without the owner's word."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ucl._numerics.arrays import BoolArray
from ucl.datasets.readers import headings
from ucl.datasets.readers.label_text import class_name, names_in
from ucl.datasets.readers.numbers import NO, YES, is_missing, to_numbers
from ucl.datasets.readers.options import FEATURE_ROLES, SET_ROLES, Role, Roles
from ucl.datasets.readers.prose import is_prose
from ucl.datasets.readers.roles import Columns

_FEWEST_ROWS = 20
"""In fewer rows, a measurement may look like an id or like the truth by chance."""
_NEARLY_ALWAYS = 0.9
_MOST_COLUMNS_BESIDE_A_TEXT = 10
_TIME = r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|1\d{9}(\d{3}|\.\d+)?$"


class Suspects:
    """`items` has a row for each item, and `likely` each one's label, or else its candidates or leading votes."""

    def __init__(self, items: Columns, class_names: tuple[str, ...], likely: BoolArray) -> None:
        self.items, self.table, self.likely = items, items.table, likely
        self.classes = {name.casefold(): place for place, name in enumerate(class_names)}
        self.n_values = cache(lambda name: len(pc.unique(pa.array(self.table.sample(name)))))
        self.has_sets = bool(items.having(*SET_ROLES))
        self.is_of_work = bool(items.having(Role.VOTE, Role.VOTE_COUNT, Role.ANNOTATOR))

    def truth(self) -> str | None:
        """Return a column that is headed like "gold", or that nearly always names one of its row's candidates."""
        needs_heading = self.is_of_work or not self.has_sets or self.items.having(Role.LABEL)
        names = self.items.free(Role.FEATURE, Role.CATEGORY, Role.IGNORE, Role.NAME)
        for name in sorted(names, key=lambda name: not headings.names_the_truth(name)):
            if headings.names_the_truth(name) and self.names_classes(name):
                return name
            if not (needs_heading or headings.may_be_a_verdict(name)) and self.names_classes(name):
                named = self.table.sample(name).map(lambda cell: self.classes.get(class_name(cell).casefold(), -1))
                classes, likely = named.to_numpy(int)[named >= 0], self.likely[self.table.sample_rows][named >= 0]
                rate = likely[np.arange(len(classes)), classes].mean()
                if rate >= _NEARLY_ALWAYS and rate > likely.mean(axis=0)[classes].max():
                    return name
        return None

    def leaks(self) -> list[str]:
        """Return the features that could give the label away, or that record the work of labelling."""
        names = self.items.free(Role.FEATURE, Role.CATEGORY, Role.VECTOR)
        return [name for name in names if self._is_bookkeeping(name) or self._is_an_id(name) or self._tells_class(name)]

    def names_classes(self, name: str) -> bool:
        if headings.role_of_heading(name) or self.n_values(name) > 2 * len(self.classes) + 2:
            return False
        values = names_in(self.table.filled_sample(name))
        return len(values & self.classes.keys()) > min(len(values), len(self.classes)) / 2

    def _is_bookkeeping(self, name: str) -> bool:
        """A "duration" is suspect only beside votes or annotators, since ordinary data has such measurements too."""
        if headings.is_only_bookkeeping(name, self.has_sets):
            return True
        # Short and numbered classes, such as "a" and "1", end the headings of many a feature too.
        rest = re.sub(r"^(.*\.|(p|probs?|probability|scores?|shares?|pct|frac|n|num|count)[ _:]+)", "", name.casefold())
        is_a_tally = rest in self.classes and len(rest) > 2 and not rest.isdigit()
        if self.has_sets and (is_a_tally or headings.names_the_truth(name) or headings.speaks_of_labels(name)):
            return True
        is_named = headings.is_bookkeeping(name) or headings.may_be_a_verdict(name) or headings.is_of_an_annotator(name)
        return self.is_of_work and (is_named or self.table.sample(name).str.match(_TIME).mean() > 0.5)

    def _is_an_id(self, name: str) -> bool:
        """An id is suspect beside votes, and wherever the rows were numbered class by class."""
        cells = self.table.sample(name)
        if (
            len(cells) < _FEWEST_ROWS
            or self.n_values(name) < len(cells)
            or not cells.str.fullmatch("[0-9]{1,18}").all()
        ):
            return False
        numbers = to_numbers(self.table.columns[name], ".")
        if not ((np.diff(numbers) > 0).all() or np.ptp(numbers) < 2 * len(numbers) or numbers.min() > 1e5):
            return False
        in_order, shuffled = self.likely[np.argsort(numbers)], np.random.default_rng(0).permutation(self.likely)
        rate, chance = ((rows[1:] & rows[:-1]).any(axis=1).mean() for rows in (in_order, shuffled))
        return self.is_of_work or rate - chance > 0.7 * (1 - chance)

    def _tells_class(self, name: str) -> bool:
        """Match each of a column's few values with a class, and see how often that class is the row's."""
        from scipy.optimize import linear_sum_assignment

        cells, likely = self.table.sample(name), self.likely[self.table.sample_rows]
        if self.n_values(name) > 2 * len(self.classes) + 2:
            return False
        is_headed = headings.may_be_a_verdict(name) or headings.speaks_of_labels(name)
        names_classes = self.names_classes(name)
        is_used = likely.any(axis=1) & ~likely.all(axis=1) & ~is_missing(cells)
        if (is_headed and names_classes) or not is_used.any():
            return is_headed and names_classes
        codes, values = pd.factorize(cells[is_used].map(class_name).str.casefold())
        hits = np.eye(len(values))[codes].T @ likely[is_used] / len(codes)
        places, classes = linear_sum_assignment(hits, maximize=True)
        rate, chance = hits[places, classes].sum(), np.bincount(codes)[places] @ hits.sum(axis=0)[classes] / len(codes)
        gain = (rate - chance) / max(1 - chance, 1e-9)
        # Numbers and yes-or-no answers are the values of many a feature too.
        if names_classes and any(not re.fullmatch(r"-?[\d.]+", value) and value not in YES + NO for value in values):
            return gain > 0.15
        is_enough = len(codes) >= max(_FEWEST_ROWS, 3 * len(self.classes))
        return gain > 0.5 if is_headed else is_enough and rate >= _NEARLY_ALWAYS and gain > 0.6


def text_in_place_of_features(items: Columns) -> Roles:
    """Find a text that would be set aside for a few columns, none of which is plainly a measurement."""
    table, features = items.table, items.having(*FEATURE_ROLES)
    texts = [name for name in items.free(Role.REMARK) if headings.hint_of(name) != Role.REMARK]
    texts = [name for name in texts if headings.hint_of(name) == Role.TEXT or is_prose(table.filled_sample(name))]
    if not texts or not 0 < len(features) <= _MOST_COLUMNS_BESIDE_A_TEXT or items.having(Role.VECTOR, Role.TEXT):
        return {}
    n_measured = sum(table.sample(name).str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*(e.*)?").any() for name in features)
    if n_measured > 1 or items.stated.intersection(features):
        return {}
    text = max(texts, key=lambda name: (headings.hint_of(name) == Role.TEXT, table.sample(name).str.len().mean()))
    return {text: Role.TEXT} | dict.fromkeys(features, Role.IGNORE)

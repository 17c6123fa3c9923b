"""Which columns hold a table's labels: one column, a column for each class, or one for each annotator or item."""

import re
from collections.abc import Iterator
from itertools import groupby

import pandas as pd

from ucl.datasets.readers import headings
from ucl.datasets.readers.ballots import agreement
from ucl.datasets.readers.label_text import class_name, names_in
from ucl.datasets.readers.named_classes import is_packed, read_classes
from ucl.datasets.readers.numbers import NO, YES, is_flag
from ucl.datasets.readers.options import LABEL_ROLES, SET_ROLES, Role, Roles
from ucl.datasets.readers.prose import is_prose
from ucl.datasets.readers.roles import Columns

_MOST_DISTINCT_CELLS = 20_000
_MOST_PROPOSED_CLASSES, _MOST_PROPOSED_COLUMNS = 50, 5
_PLAIN_AGREEMENT = 0.15


class LabelColumns:
    def __init__(self, columns: Columns) -> None:
        self.columns, self.table = columns, columns.table
        labels = (cell for name in columns.having(Role.LABEL) for cell in self.table.sample(name).unique())
        self.truth = {class_name(cell).casefold() for cell in labels} - {""}
        free = columns.free(*(set(Role) - set(LABEL_ROLES)))
        self.open = [name for name in free if headings.role_of_heading(name) is None]
        """The columns whose headings give them no role."""

    def named(self) -> Roles | None:
        """Return the roles that the headings or the cells leave no doubt about, or None if that gives no labels."""
        columns, found = self.columns, {}
        if not columns.having(Role.CANDIDATES, Role.VOTE, Role.VOTE_COUNT, Role.ITEM_VOTES, Role.LABEL_FLAG):
            found = self._numbered_candidates() or self._vote_counts() or self._annotators_by_heading()
        if found or columns.having(Role.CANDIDATE_FLAG, Role.VOTE, Role.VOTE_COUNT, Role.ITEM_VOTES, Role.LABEL_FLAG):
            return found
        hinted = [name for name in self.open if headings.hint_of(name) == Role.LABEL]
        hinted = [name for name in hinted if not headings.may_be_a_verdict(name)] or hinted
        if len(hinted) == 1 and not columns.having(*LABEL_ROLES):
            return {hinted[0]: Role.LABEL} | (LabelColumns(columns.with_roles({hinted[0]: Role.LABEL})).named() or {})
        found = {name: self._role_of_cells(name) for name in columns.free(Role.CANDIDATES) or columns.free(Role.LABEL)}
        if not columns.with_roles(found).having(*SET_ROLES):
            found = self._classes_as_headings() or self._sets_in_cells() or self._annotators_by_agreement()
        if found or columns.having(*LABEL_ROLES):
            return found
        return {"y": Role.LABEL} if "y" in self.open and not _has_decimals(self._values("y")) else None

    def possible(self) -> Iterator[Roles]:
        """Yield the groups of columns, and then the single columns, that could hold the labels."""
        names = [name for name in self.open if headings.hint_of(name) in (None, Role.LABEL)]
        names = [name for name in names if not headings.is_bookkeeping(name) or headings.is_of_votes(name)]
        names = [name for name in names if not _has_decimals(self._values(name))]
        few = [name for name in names if len(self._values(name)) <= _MOST_PROPOSED_CLASSES]
        for group in self._sharing_values(few):
            yield dict.fromkeys(group, Role.VOTE)
            yield dict.fromkeys(group, Role.ITEM_VOTES)
        for (_, kind), run in groupby(names, lambda name: (headings.prefix_of(name), self._kind_of_counts(name))):
            if kind and len(group := list(run)) > 1:
                yield dict.fromkeys(group, Role.CANDIDATE_FLAG if self._are_flags(group) else Role.VOTE_COUNT)
        few = [name for name in few if len(self._values(name)) < 10 or not is_prose(self.table.sample(name))]
        single = [name for name in names[::-1] if name in few or is_packed(self.table.sample(name).unique())]
        single.sort(key=lambda name: (headings.may_be_a_verdict(name), self.columns.roles[name] == Role.FEATURE))
        yield from ({name: self._role_of_cells(name)} for name in single[:_MOST_PROPOSED_COLUMNS])

    def _values(self, name: str) -> set[str]:
        return names_in(self.table.sample(name))

    def _are_flags(self, names: list[str]) -> bool:
        return all(is_flag(self.table.sample(name)).all() for name in names)

    def _kind_of_counts(self, name: str) -> str:
        values = self._values(name)
        return "numbers" if all(map(str.isdigit, values)) else "words" if values <= {*YES, *NO} else ""

    def _sharing_values(self, names: list[str]) -> list[list[str]]:
        """Return the groups of columns that draw on the same values, as annotators do."""
        values, groups = {name: self._values(name) for name in names}, list[tuple[set[str], set[str]]]()
        for name in sorted(names, key=lambda name: -len(values[name])):
            alike = (group for group in groups if len(values[name] & group[1]) >= min(len(values[name]), 3) / 2)
            if (group := next(alike, None)) is None:
                groups.append(group := (set(), values[name]))
            group[0].add(name)
        return [[name for name in names if name in members] for members, _ in groups if len(members) > 1]

    def _agreement(self, names: list[str]) -> float:
        """Return how far beyond chance these columns agree within a row."""
        cells = pd.concat([self.table.sample(name).reset_index(drop=True) for name in names]).map(class_name)
        said = cells.str.casefold()[cells.str.casefold().isin(names_in(cells))]
        return agreement(said.groupby(level=0).value_counts().unstack(fill_value=0).to_numpy()) if len(said) else 0

    def _numbered_candidates(self) -> Roles:
        names = list(filter(headings.is_numbered_candidate, self.columns.free()))
        values = {value for name in names for value in self._values(name)}
        is_likely = not self.truth or values <= self.truth or any(name.lower().startswith("cand") for name in names)
        is_usable = len(names) > 1 and not self._are_flags(names) and not _has_decimals(values)
        return dict.fromkeys(names, Role.CANDIDATES) if is_likely and is_usable else {}

    def _vote_counts(self) -> Roles:
        names = list(filter(headings.counts_votes, self.columns.free(Role.FEATURE, Role.IGNORE)))
        classes = {name: class_name(headings.class_in_heading(name)).casefold() for name in names}
        roles = {
            name: Role.IGNORE if re.fullmatch(headings.TOTALS, classes[name]) else Role.VOTE_COUNT for name in names
        }
        # "vote_1" is one person's vote, where "votes_1" counts those for class 1.
        are_persons = all(re.fullmatch(r"vote\d+", headings.squeezed(name)) for name in names)
        fits_the_truth = not self.truth or self.truth & set(classes.values())
        return roles if list(roles.values()).count(Role.VOTE_COUNT) > 1 and not are_persons and fits_the_truth else {}

    def _annotators_by_heading(self) -> Roles:
        names = [name for name in self.open if headings.is_of_an_annotator(name)]
        names = [name for name in names if not headings.may_be_a_verdict(name)] or names
        names = [name for name in names if not (headings.is_bookkeeping(name) or _has_decimals(self._values(name)))]
        # In "worker_1, label_1, worker_2, label_2", the first of each pair says who voted.
        groups = sorted(
            self._sharing_values(names), key=lambda group: bool(re.match(f"(?i){headings.PERSON}", group[0]))
        )
        for group in groups:
            values = {value for name in group for value in self._values(name)}
            # Numbers under "label_cat" and "label_dog" may be flags or counts, unless they agree as votes do.
            are_people = any(re.search(rf"(?i)\d|{headings.PERSON}", name) for name in group)
            are_votes = are_people or not all(map(str.isdigit, values))
            are_votes = are_votes or (not self._are_flags(group) and self._agreement(group) > _PLAIN_AGREEMENT)
            if are_votes and len(values & self.truth) >= len(self.truth) / 2:
                return dict.fromkeys(group, Role.VOTE)
        return {}

    def _annotators_by_agreement(self) -> Roles:
        """Three columns of words that mostly agree are annotators. Yes-or-no features beside such a label agree too."""
        names = [name for name in self.open if self.columns.roles[name] == Role.CATEGORY][:200]
        names = [name for name in names if not headings.may_be_a_verdict(name)]
        names = [name for name in names if not self.truth or (len(self.truth) > 2 and self._values(name) <= self.truth)]
        for group in [] if self.columns.having(Role.ANNOTATOR) else self._sharing_values(names):
            if len(group) + bool(self.truth) >= 3 and self._agreement(group) > _PLAIN_AGREEMENT:
                return dict.fromkeys(group, Role.VOTE)
        return {}

    def _classes_as_headings(self) -> Roles:
        """A column for each class: beside labels that name them, or else with a common prefix such as "count_"."""
        inner = {name: headings.class_in_heading(name) for name in self.open}
        if self.truth:
            names = [name for name in inner if class_name(inner[name]).casefold() in self.truth]
        else:
            names = [name for name in inner if inner[name] != name and not name.startswith(("n", "is"))]
        if len(names) > 1 and self._are_flags(names):
            return dict.fromkeys(names, Role.CANDIDATE_FLAG)
        are_counts = {self._kind_of_counts(name) for name in names} == {"numbers"} and not all(map(str.isdigit, names))
        return dict.fromkeys(names, Role.VOTE_COUNT) if are_counts and len(names) >= max(len(self.truth), 2) else {}

    def _sets_in_cells(self) -> Roles:
        """Sets under any heading: of the true labels' classes, or else written with bars or brackets."""
        for name in self.open:
            cells, role = self.table.sample(name), self.columns.roles[name]
            is_doubtful = headings.may_be_a_verdict(name) or headings.is_bookkeeping(name)
            if is_doubtful or role not in (Role.CATEGORY, Role.NAME, Role.REMARK, Role.VECTOR):
                continue
            is_plain = cells.str.contains(r"\||^[\[{].*[\]}]$").mean() > 0.2
            may_be_sets = self.truth and (cells.str.contains("[;,]").mean() > 0.2 or is_packed(cells.unique()))
            if not (is_plain or may_be_sets) or (role == Role.VECTOR and cells.str.contains(r"\.[0-9]").any()):
                continue
            named = read_classes(name, list(cells.unique()), self.truth)
            classes = {part.casefold() for cell in named.ballots for part in named.counts(cell)}
            is_a_vector = role == Role.VECTOR and (named.has_repeats or len(named.places) > len(self.truth))
            if not self.truth or (len(classes & self.truth) > len(classes) / 2 and not is_a_vector):
                are_votes = headings.is_of_votes(name) or named.has_annotators or named.has_repeats
                return {name: Role.VOTE if are_votes else Role.CANDIDATES}
        return {}

    def _role_of_cells(self, name: str) -> Role:
        """Return whether a column of labels holds single ones, candidate sets or votes."""
        cells = list(self.table.columns[name].unique()[:_MOST_DISTINCT_CELLS])
        plain = Role.CANDIDATES if self.columns.roles[name] == Role.CANDIDATES else Role.LABEL
        is_plural = headings.squeezed(name).endswith("s") and any(re.search("[|;,]", cell) for cell in cells)
        if plain == Role.LABEL and not (is_plural or is_packed(cells)):
            return plain
        named = read_classes(name, cells)
        has_counts = named.has_repeats and (plain == Role.LABEL or named.places)
        if has_counts or named.has_annotators or (named.has_sets and headings.is_of_votes(name)):
            return Role.VOTE
        return Role.CANDIDATES if named.has_sets else plain


def _has_decimals(values: set[str]) -> bool:
    return any(re.fullmatch(r"-?\d*[.,]\d+(e[-+]?\d+)?|-?\d+e-\d+", value) for value in values)

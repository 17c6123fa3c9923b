"""How a table's labels are laid out. A layout that is plain is taken; otherwise the owner picks one by its outcome."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.ballots import agreement
from ucl.datasets.readers.doubts import Suspects, text_in_place_of_features
from ucl.datasets.readers.headings import hint_of, names_the_truth, prefix_of
from ucl.datasets.readers.items import (
    items_of_rows,
    one_row_an_item,
    roles_within_items,
    rows_as_votes,
    survey_as_votes,
)
from ucl.datasets.readers.label_columns import LabelColumns
from ucl.datasets.readers.numbers import NO, YES
from ucl.datasets.readers.options import (
    LABEL_ROLES,
    SET_ROLES,
    Arguments,
    Question,
    ReadOptions,
    Role,
    Roles,
    listed,
    quoted,
    with_reply,
)
from ucl.datasets.readers.roles import Columns, with_names_and_texts
from ucl.datasets.readers.table_labels import Labels, read_labels

_PLAUSIBLE, _CLEARLY_LESS = 0.05, 0.2


@dataclass(frozen=True)
class Outcome:
    """What a layout makes of a table."""

    columns: Columns
    """The file's own columns, with their roles."""
    item_of_row: IntArray
    items: Columns
    """A row for each item."""
    labels: Labels
    left_out: list[str]
    """The columns that could give the label away. Unless the owner has said so, that needs a question."""
    rivals: list[str]
    """Those of them that name the classes."""
    text: Roles
    """The roles by which a text would give the features, in place of a few doubtful columns."""

    @property
    def roles(self) -> Roles:
        if self.columns.having(Role.ITEM_VOTES):
            return dict.fromkeys(self.columns.roles, Role.IGNORE) | self.columns.of(
                Role.ITEM_VOTES, Role.ANNOTATOR, Role.NAME
            )
        return self.items.roles

    @property
    def proposal(self) -> Roles:
        return dict.fromkeys(self.left_out, Role.IGNORE) | self.text


def find_outcome(columns: Columns, options: ReadOptions) -> Outcome:
    """Return the outcome of the table's layout, or raise a `Question` if anything about it is in doubt."""
    search = LabelColumns(columns)
    if (named := search.named()) is not None:
        ways = list(rows_as_votes(columns.with_roles(named)))
        plain = next((way for way in ways if way.is_plain), None)
        if plain or not ways:
            outcome = _outcome(columns, named | (plain.roles if plain else {}), plain.key if plain else [], options)
            return _confirmed(outcome)
    fitting, flags = list[_Proposal](), set[str]()
    for labels in search.possible() if named is None else [named]:
        if len(labels) == 1 and flags.issuperset(labels):
            continue  # one class's flags are not the labels
        ways = list(rows_as_votes(columns.with_roles(labels)))
        labels = labels or columns.of(*LABEL_ROLES)
        for roles, key in [*((labels | way.roles, way.key) for way in ways), (labels, [])]:
            with suppress(DatasetError):
                if (proposal := _propose(columns, roles, key, options, {})).merit > 0:
                    fitting.append(proposal)
                if proposal.merit > _PLAUSIBLE and Role.CANDIDATE_FLAG in labels.values():
                    flags.update(labels)
    fitting.sort(key=lambda each: -each.merit)
    if named is not None and not (fitting and fitting[0].merit > _PLAUSIBLE):
        return _confirmed(_outcome(columns, named, [], options))
    if not fitting:
        raise DatasetError(
            f"None of its columns ({listed(columns.roles)}) is recognisable as candidates, votes or true labels. "
            "Name one 'candidates' or 'label', or set the roles."
        )
    replies: dict[str, Arguments] = {}
    for each in fitting:
        is_a_third_label = each.merit == _PLAUSIBLE and len(replies) > 1
        if not is_a_third_label and (named is not None or each.merit > fitting[0].merit - _CLEARLY_LESS):
            replies.setdefault(each.title, each.reply)
    raise Question.between("Its headings don't say where its labels are. Which of these does it hold?", replies)


def _outcome(columns: Columns, roles: Roles, key: list[str], options: ReadOptions) -> Outcome:
    columns = replace(columns.with_roles(roles), table=replace(columns.table, notes=list(columns.table.notes)))
    columns = columns.with_roles(roles_within_items(columns, key)) if key else columns
    truths = list(filter(names_the_truth, columns.having(Role.LABEL)))
    # Beside a column such as "gold", one such as "label" is somebody's answer.
    answers = [name for name in columns.free(Role.LABEL) if name not in truths] if len(truths) == 1 else []
    rows = columns.with_roles(dict.fromkeys(answers, Role.IGNORE))
    rows = survey_as_votes(rows) if rows.having(Role.ITEM_VOTES) else rows
    n_notes, item_of_row = len(rows.table.notes), items_of_rows(rows)
    labels = read_labels(rows.table, rows.roles, options, item_of_row)
    items = replace(rows, table=one_row_an_item(rows.table, item_of_row))
    suspects = Suspects(items, labels.fields["class_names"], labels.likely)
    if truth := suspects.truth():
        del rows.table.notes[n_notes:]
        return _outcome(columns, {truth: Role.LABEL}, [], options)
    leaks = suspects.leaks()
    items = items.with_roles(dict.fromkeys(leaks, Role.IGNORE))
    text, rivals = text_in_place_of_features(items), [*answers, *filter(suspects.names_classes, leaks)]
    return Outcome(columns, item_of_row, with_names_and_texts(items), labels, [*answers, *leaks], rivals, text)


def _confirmed(outcome: Outcome) -> Outcome:
    if not outcome.proposal:
        return outcome
    columns, proposal = outcome.columns, outcome.proposal
    text = next(iter(outcome.text), "")
    reason = f"{listed(outcome.left_out, 6)} could give the label away, or be a record of the labelling. "
    reason = reason * bool(outcome.left_out) + f"The words in {quoted(text)} could be the features. " * bool(text)
    ignored = [name for name, role in proposal.items() if role == Role.IGNORE]
    replies = {f"Leave out {listed(ignored, 4)}" + f", and use {quoted(text)}" * bool(text): proposal}
    for name in outcome.rivals[:1]:
        if not columns.having(Role.LABEL):
            replies[f"{quoted(name)} has the true labels"] = proposal | {name: Role.LABEL}
        if columns.having(*SET_ROLES) == columns.having(Role.VOTE) and len(columns.table.lines) == len(
            outcome.items.table.lines
        ):
            replies[f"{quoted(name)} has someone's votes"] = proposal | columns.of(Role.VOTE) | {name: Role.VOTE}
    kept = {name: Role.CATEGORY if columns.roles[name] == Role.LABEL else columns.roles[name] for name in ignored}
    replies[f"Keep {listed(ignored, 4)} among the features"] = kept
    question = Question.between(reason.strip(), {title: {"roles": as_text(roles)} for title, roles in replies.items()})
    question.roles = as_text(outcome.roles | proposal)
    raise question


@dataclass(frozen=True)
class _Proposal:
    title: str
    reply: Arguments
    merit: float


def _propose(columns: Columns, roles: Roles, key: list[str], options: ReadOptions, reply: Arguments) -> _Proposal:
    """A further question, such as that about rows without votes, gets its likeliest reply, which the title shows."""
    try:
        outcome = _outcome(columns, roles, key, options)
    except Question as question:
        further = next(iter(question.replies.values()))
        return _propose(columns, roles, key, options.replying(further), with_reply(reply, further))
    fields, n_items = outcome.labels.fields, len(outcome.items.table.lines)
    names, votes, answers = fields["class_names"], fields.get("votes"), fields.get("answers")
    sources = [name for name, role in roles.items() if role in LABEL_ROLES]
    title = f"{counted(n_items, 'item')}, {counted(len(names), 'class')} ({listed(names, 4)}), "
    if votes is None:
        title += "candidate sets" if "candidates" in fields else "one label each"
    else:
        title += counted(votes.sum(), "vote") + (
            f" from {counted(len(answers.annotator_names), 'annotator')}" if answers else ""
        )
    title += f", in {listed(sources, 3)}" + (f", without {listed(outcome.left_out, 2)}" if outcome.left_out else "")
    reply = with_reply({"roles": as_text(roles | outcome.proposal)}, reply)
    return _Proposal(title, reply, _merit(outcome, sources))


def _merit(outcome: Outcome, sources: list[str]) -> float:
    """Return 0 for an outcome that makes no sense, `_PLAUSIBLE` for plain labels, and more for votes that agree."""
    fields, n_items = outcome.labels.fields, len(outcome.items.table.lines)
    names, votes = fields["class_names"], fields.get("votes")
    n_empty = 0 if outcome.labels.has_all_candidates else outcome.labels.likely.all(axis=1).sum()
    if not 1 < len(names) <= max(n_items / 2, min(len(outcome.item_of_row) - 1, 3)) or n_empty > n_items / 5:
        return 0
    is_one_field = len(sources) > 1 and prefix_of(sources[0]) != "" and len(set(map(prefix_of, sources))) == 1
    if votes is None:
        return _PLAUSIBLE if len(sources) == 1 else _PLAUSIBLE * (2 if is_one_field else 0.5)
    kappa = agreement(votes)
    if len(sources) > 1 and fields["answers"] is None:
        # Counts of votes are often 0, or add up to the same number. Measurements do neither.
        are_counts = np.mean(votes == 0) > 0.25 or len(set(votes.sum(axis=1))) == 1
        return max(kappa, 0) + 2 * _PLAUSIBLE if is_one_field else kappa * (are_counts and kappa > _PLAUSIBLE)
    if len(sources) == 1 and any(hint_of(name) == Role.ANNOTATOR for name in outcome.columns.having(Role.ANNOTATOR)):
        return max(kappa, 0) + 2 * _PLAUSIBLE
    if kappa <= _PLAUSIBLE or (kappa == 1 and len(sources) > 1):
        return 0
    # In any table of small numbers, the cells of a column agree as those of a survey do.
    is_any_table = all(name.isdigit() or name.lower() in YES + NO for name in names) and not re.match(
        r"Q\d", sources[0]
    )
    return 0.75 * _PLAUSIBLE if is_any_table and outcome.columns.having(Role.ITEM_VOTES) else kappa


def as_text(roles: Roles) -> dict[str, str]:
    return {column: str(role) for column, role in roles.items()}

"""Inferring what each column of a table is for."""

import numpy as np
import pandas as pd

from ucl.datasets.readers.headings import class_of_flag, role_of_heading, squeezed
from ucl.datasets.readers.label_text import class_name, split_sets
from ucl.datasets.readers.numbers import YES, is_flag, is_missing, to_numbers
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.table import Table

_MOST_CATEGORIES = 50
_SAMPLE = 2000
_SET = r"\||^[\[{].*[\]}]$"


def infer_roles(table: Table, chosen: dict[str, Role]) -> dict[str, Role]:
    """Go by the user's word, then by headings, the format's declarations and last by content."""
    step = max(len(table.lines) // _SAMPLE, 1)
    samples = {name: cells.iloc[::step] for name, cells in table.columns.items()}
    roles = {}
    for position, (name, cells) in enumerate(samples.items()):
        role, declared = _by_heading(name, cells), table.declared.get(name)
        if (
            declared == Role.LABEL_FLAG
            or role is None
            or (role in chosen.values() and role in (Role.LABEL, Role.CANDIDATES))
        ):
            role = declared or _by_content(table.columns[name], cells, is_first=position == 0)
        roles[name] = chosen.get(name) or role
    open_columns = {name: samples[name] for name in roles if name not in chosen and role_of_heading(name) is None}
    _find_unnamed_candidates(roles, samples, open_columns)
    _find_unnamed_label(roles, samples, open_columns)
    return roles


def _by_heading(name: str, cells: pd.Series) -> Role | None:
    role = role_of_heading(name)
    # A few stray cells are slips to report; mostly other values mean a feature such as "partial_pressure".
    if role == Role.CANDIDATE_FLAG and is_flag(cells).sum() < 0.7 * len(cells):
        return None
    if role == Role.LABEL and squeezed(name).endswith("s") and cells.str.contains(_SET + "|[;,]").any():
        return Role.CANDIDATES
    return role


def _by_content(column: pd.Series, sample: pd.Series, is_first: bool) -> Role:
    present = sample[~is_missing(sample)]
    if present.empty:
        return Role.IGNORE if is_missing(column).all() else _by_content(column, column, is_first)
    numbers = to_numbers(present, ".")
    if is_first and len(column) > 10 and numbers[0] in (0, 1) and (np.diff(to_numbers(column, ".")) == 1).all():
        return Role.NAME
    if np.mean(~np.isnan(numbers)) >= 0.5 or np.mean(~np.isnan(to_numbers(present, ","))) >= 0.5:
        return Role.FEATURE
    n_levels = present.nunique()
    if column.nunique() == 1:
        return Role.IGNORE
    if n_levels <= min(_MOST_CATEGORIES, max(len(present) / 2, 3)):
        return Role.CATEGORY
    # Measurements with units are refused as features rather than silently set aside as names.
    has_units = present.str.fullmatch(r"[-+<>~]?[0-9][0-9.,]* ?[^0-9 ]{0,6}").mean() > 0.5
    return Role.FEATURE if has_units else Role.NAME


def _find_unnamed_candidates(
    roles: dict[str, Role], samples: dict[str, pd.Series], open_columns: dict[str, pd.Series]
) -> None:
    if {Role.CANDIDATES, Role.CANDIDATE_FLAG, Role.LABEL_FLAG} & set(roles.values()):
        return
    labels = {
        class_name(cell).casefold() for name in roles if roles[name] == Role.LABEL for cell in samples[name].unique()
    }
    flags = [name for name, cells in open_columns.items() if name.casefold() in labels and is_flag(cells).all()]
    if len(flags) > 1:
        roles.update(dict.fromkeys(flags, Role.CANDIDATE_FLAG))
        return
    for name, cells in open_columns.items():
        if roles[name] in (Role.CATEGORY, Role.NAME) and cells.str.contains(_SET + "|[;,]").mean() > 0.2:
            names = {part.casefold() for parts in split_sets(cells.unique(), labels).values() for part in parts}
            if len(names & labels) > len(names) / 2 if labels else cells.str.contains(_SET).mean() > 0.2:
                roles[name] = Role.CANDIDATES


def _find_unnamed_label(
    roles: dict[str, Role], samples: dict[str, pd.Series], open_columns: dict[str, pd.Series]
) -> None:
    """A column that nearly always names one of its row's candidates is the truth, and must not become a feature."""
    if {Role.LABEL, Role.LABEL_FLAG} & set(roles.values()):
        return
    sets = _sample_sets(roles, samples)
    for name, cells in open_columns.items():
        if sets and roles[name] != Role.CANDIDATES and cells.nunique() <= len(set().union(*sets)) + 1:
            hits = [class_name(cell).casefold() in offered for cell, offered in zip(cells, sets, strict=True) if cell]
            chance = max(
                np.mean([class_name(cell).casefold() in offered for offered in sets]) for cell in cells.unique()
            )
            if hits and np.mean(hits) >= 0.9 and np.mean(hits) > chance:
                roles[name] = Role.LABEL
        elif not sets and squeezed(name) == "y" and not cells.str.contains(r"[.,][0-9]*[1-9]").any():
            roles[name] = Role.LABEL


def _sample_sets(roles: dict[str, Role], samples: dict[str, pd.Series]) -> list[set[str]]:
    for name, role in roles.items():
        if role == Role.CANDIDATES:
            parts = split_sets(samples[name].unique(), ())
            return [{part.casefold() for part in parts[cell]} for cell in samples[name]]
    flags = {
        class_of_flag(name).casefold(): samples[name].str.lower().isin(YES).to_numpy(bool)
        for name in roles
        if roles[name] == Role.CANDIDATE_FLAG
    }
    return [{name for name, flag in zip(flags, row, strict=True) if flag} for row in zip(*flags.values(), strict=True)]

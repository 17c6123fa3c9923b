"""Findings as plain sentences."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ucl._formats.tables import Column, Unit, cells_of
from ucl._formats.words import counted
from ucl._parameters import Axis
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.results.significance import CLEAR_FINDINGS, Difference, Finding
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.trials.metrics import METRICS

FINDING_WORDS = {Finding.HIGHER: "higher", Finding.LOWER: "lower", Finding.UNCLEAR: "not clear", Finding.UNTESTED: ""}


def enumerated(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def size_of(difference: float, is_count: bool = False) -> str:
    size = abs(difference) if is_count else 100 * abs(difference)
    return f"{size:,.{2 if 0 < size < 0.05 else 1}f}{'' if is_count else ' points'}"


def could_have_seen(intervals: pd.Series, is_count: bool = False) -> str:
    """What a finding of no clear difference is worth, from the half-widths of its intervals."""
    narrowest, widest = size_of(intervals.min(), is_count), size_of(intervals.max(), is_count)
    if not intervals.max():
        return "Their scores were the same every time."
    if intervals.min() > 1 and not is_count:
        return "So few repeats could not have seen any."
    if narrowest == widest:
        return f"This could have seen a difference of {widest}, but nothing smaller."
    span = f"{narrowest.removesuffix(' points')} to {widest}"
    return f"This could have seen a difference of {span}, depending on the pair, but nothing smaller."


def describe_difference(difference: Difference) -> str:
    """What to say beneath a difference of two shares."""
    if difference.finding is Finding.UNTESTED:
        return "too few folds for an interval"
    if difference.finding is not Finding.UNCLEAR:
        return "± 95% interval: a clear difference"
    if not difference.half_width:
        return "the same score every time"
    return f"± 95% interval. No clear difference; it could have seen {size_of(difference.half_width)}"


def ranking_verdict(table: pd.DataFrame, reference_title: str) -> str:
    """From `changes_from`: every variant, best first, grouped by how it compares with the reference."""
    tested = table[table["finding"] != Finding.UNTESTED].sort_values("change", ascending=False, kind="stable")
    if tested.empty:
        splits = split_noun(table["splitting"].iloc[0])
        return f"There is no verdict until {reference_title} and another have two {splits} each."
    phrases = {
        Finding.HIGHER: (f"beats {reference_title}", f"beat {reference_title}"),
        Finding.UNCLEAR: ("shows no clear difference from it", "show no clear difference from it"),
        Finding.LOWER: ("does worse than it", "do worse than it"),
    }
    clauses: list[str] = []
    for finding, (singular, plural) in phrases.items():
        names = [f"“{title}”" for title in tested.loc[tested["finding"] == finding, "title"]]
        if names:
            phrase = singular if len(names) == 1 else plural
            if not clauses and finding is not Finding.HIGHER:
                phrase = phrase.removesuffix("it") + reference_title
            clauses.append(f"{enumerated(names)} {phrase}")
    n_splits = tested["splits"].max()
    verdict = f"Best first, over {n_splits} {split_noun(tested['splitting'].iloc[0])}: {'; '.join(clauses)}."
    unclear = tested.loc[tested["finding"] == Finding.UNCLEAR, "interval"]
    if len(unclear) and not unclear.max():
        return f"{verdict} Where there is no difference, the scores were the same every time."
    return f"{verdict} {could_have_seen(unclear)}" if len(unclear) else verdict


def describe_design(fits: pd.DataFrame) -> str:
    """How the intervals of a table of fits come about."""
    sentences = []
    for splitting, part in fits.groupby("splitting", sort=False):
        n_splits, n_seeds = len(part.drop_duplicates(["seed", "fold"])), part["seed"].nunique()
        splits = f"{n_splits} {split_noun(str(splitting), n_splits)}"
        if splitting == Splitting.DRAWS:
            design = f"{splits} of training rows, each tested on all the others, allowing for the rows that draws share"
        else:
            repeats = f" from {n_seeds} rounds of cross-validation" if n_seeds > 1 else ""
            design = f"{splits}{repeats}, allowing for the training rows that folds share"
        sentences.append(f"Differences are paired over {design}.")
    return " ".join([*sentences, "Each ± on a difference is its 95% interval, widened for the number of comparisons."])


def sweep_verdict(table: pd.DataFrame, axes: Sequence[Axis], metric: str) -> str:
    """From one dataset's `sweep_changes`: the largest clear gain and loss, or what could have been seen."""
    tested, is_count = table[table["finding"] != Finding.UNTESTED], METRICS[metric].is_count
    if tested.empty:
        return f"There is no verdict until there are two {split_noun(table['splitting'].iloc[0])} of two values."
    clauses: list[str] = []
    for finding, verb in ((Finding.HIGHER, "raises"), (Finding.LOWER, "lowers")):
        clear = tested[tested["finding"] == finding]
        if len(clear):
            row = clear.iloc[int(clear["change"].abs().argmax())]
            size = f"{size_of(row['change'], is_count).removesuffix(' points')} ± {size_of(row['interval'], is_count)}"
            subject = "it" if clauses else f"the {METRICS[metric].title[0].lower()}{METRICS[metric].title[1:]}"
            clauses.append(f"{describe_values(axes, row['variant'])} {verb} {subject} most, by {size}")
    if clauses:
        n_clear = tested["finding"].isin(CLEAR_FINDINGS).sum()
        count = f"{n_clear} of {counted(len(tested), 'change')} {'is' if n_clear == 1 else 'are'} clear"
        return f"{count}. Of the clear ones, {'; '.join(clauses)}.{_larger_but_unclear(tested, axes, is_count)}"
    return f"No value makes a clear difference. {could_have_seen(tested['interval'], is_count)}"


def _larger_but_unclear(tested: pd.DataFrame, axes: Sequence[Axis], is_count: bool) -> str:
    """A reader who sees a larger number than the sentence names must be told why that one does not count."""
    row = tested.iloc[int(tested["change"].abs().argmax())]
    if row["finding"] != Finding.UNCLEAR:
        return ""
    return (
        f" {describe_values(axes, row['variant'])} shows a larger change, of {size_of(row['change'], is_count)}, but "
        f"that varies too much between {split_noun(row['splitting'])} to be clear."
    )


def describe_values(axes: Sequence[Axis], values: Sequence[Any]) -> str:
    return ", ".join(f"{axis.short_label} = {axis.describe(value)}" for axis, value in zip(axes, values, strict=True))


def lead_verdict(table: pd.DataFrame, leader: str, rival: str) -> str:
    """From `leads`."""
    ahead, behind, unclear = (
        table[table["finding"] == finding] for finding in (Finding.HIGHER, Finding.LOWER, Finding.UNCLEAR)
    )
    if (table["finding"] == Finding.UNTESTED).all():
        return f"There is no verdict until there are two {split_noun(table['splitting'].iloc[0])} of each cell."
    verdict = f"“{leader}” is clearly ahead of “{rival}” in {len(ahead)} of {len(table)} conditions"
    verdict += f", and behind in {len(behind) or 'none'}."
    return (
        f"{verdict} The other {len(unclear)} are unclear. {could_have_seen(unclear['interval'])}"
        if len(unclear)
        else verdict
    )


def one_at_a_time_verdict(ranking: pd.DataFrame, axes: Sequence[Axis], metric: str) -> str:
    """From `parameter_ranking`, with the axis of each of its rows."""
    names = pd.Series([axis.short_label for axis in axes], ranking.index)
    clear = names[ranking["finding"].isin(CLEAR_FINDINGS)].tolist()
    is_unclear = ranking["finding"] == Finding.UNCLEAR
    sentences = [f"Moved alone, largest effect first, what clearly matters is {enumerated(clear)}."] if clear else []
    if is_unclear.any():
        sentences.append(f"There is no clear effect of {enumerated(names[is_unclear].tolist())}.")
        sentences.append(could_have_seen(ranking.loc[is_unclear, "interval"], METRICS[metric].is_count))
    return " ".join(sentences) or f"There is no verdict until there are two {split_noun(ranking['splitting'].iloc[0])}."


def papers_test_note(table: pd.DataFrame) -> str:
    """Say why the paper's t-test would find otherwise, where it would."""
    differing = table[(table["t_test"] != table["finding"]) & (table["finding"] != Finding.UNTESTED)]
    if differing.empty:
        return ""
    others = [
        f"“{row.title}” {FINDING_WORDS[Finding(str(row.t_test))] or 'untested'}" for row in differing.itertuples()
    ]
    return (
        f"The paper's t-test would call {enumerated(others)}. It takes the scores for independent samples: without "
        "pairing it misses small steady differences, and it allows neither for the rows that splits share nor for the "
        "number of comparisons."
    )


def own_ridge_verdict(fixed: pd.DataFrame, own: pd.DataFrame, ridge: float | str) -> str:
    """Say which findings differ between two tables of `changes_from`: at one ridge for all, and at each side's own."""
    both = own.merge(fixed, on="variant", suffixes=("", "_fixed"))
    tested = both[(both["finding"] != Finding.UNTESTED) & (both["finding_fixed"] != Finding.UNTESTED)]
    changed = [
        f"“{row['title']}” goes from {_finding_and_size(row['finding_fixed'], row['change_fixed'])} to "
        f"{_finding_and_size(row['finding'], row['change'])}"
        for row in tested[tested["finding"] != tested["finding_fixed"]].to_dict("records")
    ]
    opening = f"Own ridges, in place of {ridge} for all, change"
    if tested.empty:
        return ""
    return (
        f"{opening} {counted(len(changed), 'verdict')}: {'; '.join(changed)}." if changed else f"{opening} no verdict."
    )


def _finding_and_size(finding: Finding, change: float) -> str:
    return f"{FINDING_WORDS[finding]} ({signed(change)})"


def signed(change: float) -> str:
    """Word a difference of two shares in points, with its sign and without a unit."""
    return cells_of(Column("", [change], Unit.POINTS), percent=True)[0]

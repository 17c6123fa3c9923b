"""A difference between two models, with its reasons."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from ucl._formats.tables import Column, Columns, Unit, to_terminal
from ucl._formats.words import counted
from ucl.experiments.results.pairing import SplitScores, score_column
from ucl.experiments.results.significance import CLEAR_FINDINGS
from ucl.experiments.results.wording import FINDING_WORDS, enumerated, signed, size_of
from ucl.experiments.setup.describing import title_of_setting
from ucl.experiments.studies.tasks import Task
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.why.bridge import Bridge, shares
from ucl.experiments.why.winners import Tested, by_class, by_row

_TEST = ["change", "interval", "finding"]
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why one model scores otherwise than another. `explain` makes it.

    Attributes
    ----------
    change : float
        The first model's held-out score minus the second's.
    interval : float
        The half-width of that change's 95% interval.
    metric : str
        "accuracy", or "covering" for data without true labels.
    settings : DataFrame of shape (n_settings, 6)
        For each `setting` that differs: its value in the `first` model and in the `second`; its share of the `change`;
        and that share's `interval` and `finding`. The shares add up to the whole change.
    classes : DataFrame of shape (n_classes, 8)
        For each `class`: the score of the `first` and the `second` within it; its part of the whole `change`, with
        `interval` and `finding`; and how many of its rows the first model mostly `won` and mostly `lost`.
    rows : DataFrame of shape (n_rows, 8)
        Each `row` that one model got right where the other got it wrong, from most won to most lost: its `name` and
        true `class`; what the `first` and the `second` said then; and how often it was `tested`, `won` and `lost`.

    References
    ----------
    Shapley, "A Value for n-Person Games", Contributions to the Theory of Games II, 1953.

    Examples
    --------
    >>> from ucl.experiments import explain
    >>> found = explain("pl-knn", "sure", "wine", folds=3)
    >>> bool(abs(found.classes["change"].sum() - found.change) < 1e-9)
    True
    """

    change: float
    interval: float
    metric: str
    settings: pd.DataFrame
    classes: pd.DataFrame
    rows: pd.DataFrame

    def __repr__(self) -> str:
        tables = [to_terminal(class_columns(self, "First", "Second"))]
        if len(self.settings):
            tables.insert(0, to_terminal(setting_columns(self, "First", "Second")))
        return "\n\n".join([describe(self, "The first model", "the second"), *tables])


def explanation_of(bridge: Bridge, fits: pd.DataFrame, tasks: Iterable[Task]) -> Explanation:
    """`fits` are those of the bridge's runs, and `tasks` theirs. The two ends' predictions come from the cache."""
    metric = score_column(fits)
    scores = SplitScores(fits, metric)
    whole, splits = scores.difference(bridge.first, bridge.second), scores.of(bridge.first).dropna().index
    by_place = {(task.run.variant, (task.run.settings.seed, task.fold)): task for task in tasks}
    pairs = [(Tested.of(by_place[bridge.first, at]), Tested.of(by_place[bridge.second, at])) for at in splits]
    classes, rows = by_class(pairs, scores.design), by_row(pairs)
    for outcome, other in (("won", "lost"), ("lost", "won")):
        counts = rows.loc[rows[outcome] > rows[other], "class"].value_counts()
        classes[outcome] = counts.reindex(classes["class"], fill_value=0).to_numpy()
    return Explanation(
        whole.mean,
        whole.half_width,
        metric,
        _in_words(shares(bridge, scores), "setting")[["setting", "first", "second", *_TEST]],
        _in_words(classes, "class")[["class", "first", "second", *_TEST, "won", "lost"]],
        rows,
    )


def _in_words(table: pd.DataFrame, key: str) -> pd.DataFrame:
    return table.assign(finding=table["finding"].map(FINDING_WORDS)).set_axis(table[key].tolist())


def describe(found: Explanation, first: str, second: str) -> str:
    """Say in a few sentences how large the change is, and where most of it comes from."""
    if not found.change and found.rows.empty:
        return f"{first} and {second} get the same rows right."
    side = "ahead of" if found.change >= 0 else "behind"
    sentences = [f"{first} is {size_of(found.change)} {side} {second}."]
    if len(found.settings) > 1:
        ranked = found.settings.sort_values("change", key=abs, ascending=False)[:_MOST_NAMED]
        parts = [
            f"{signed(row['change'])} from {title_of_setting(row['setting'])}" for row in ranked.to_dict("records")
        ]
        sentences.append(f"Of its {signed(found.change)}, it has {enumerated(parts)}.")
    clear = found.classes[found.classes["finding"].isin([FINDING_WORDS[each] for each in CLEAR_FINDINGS])]
    for verb, part in (("gains", clear[clear["change"] > 0]), ("loses", clear[clear["change"] < 0])):
        names = [f"“{name}”" for name in part.sort_values("change", key=abs, ascending=False)["class"]]
        if names:
            more = [counted(len(names) - _MOST_NAMED, "other class")] if len(names) > _MOST_NAMED else []
            sentences.append(f"It clearly {verb} in {enumerated(names[:_MOST_NAMED] + more)}.")
    if clear.empty:
        leading = found.classes[found.classes["change"] * found.change > 0].sort_values(
            "change", key=abs, ascending=False
        )
        names = [f"“{name}”" for name in leading["class"][:_MOST_NAMED]]
        most = f"It {'gains' if found.change > 0 else 'loses'} most in {enumerated(names)}, but no" if names else "No"
        sentences.append(f"{most} class shows a clear difference by itself.")
    return " ".join(sentences)


def _test_columns(table: pd.DataFrame, title: str) -> Columns:
    return [
        Column(title, table["change"], Unit.POINTS, table["interval"], "95% interval"),
        Column("Finding", table["finding"]),
    ]


def setting_columns(found: Explanation, first: str, second: str) -> Columns:
    table = found.settings
    return [
        Column("Setting", list(map(title_of_setting, table["setting"]))),
        Column(first, table["first"], Unit.SETTING),
        Column(second, table["second"], Unit.SETTING),
        *_test_columns(table, "Share of the change"),
    ]


def class_columns(found: Explanation, first: str, second: str) -> Columns:
    table, score = found.classes, METRICS[found.metric].title
    return [
        Column("Class", table["class"]),
        Column(f"{score}, {first}", table["first"], Unit.SHARE),
        Column(f"{score}, {second}", table["second"], Unit.SHARE),
        *_test_columns(table, "Part of the change"),
    ]

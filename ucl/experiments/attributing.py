"""`attribution`: how the difference between two models is shared among their settings, the classes and the rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ucl._formats.tables import Column, Columns, Unit, to_terminal
from ucl._formats.words import enumerated
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.environment import caching
from ucl.datasets.record import UNKNOWN, Dataset, row_name
from ucl.experiments.finding import HOLLOW, Exhibit, Finding, change_columns, signed, size_of
from ucl.experiments.results import Fit, Results, Scores, failures, measure_of
from ucl.experiments.significance import CLEAR_VERDICTS, Overlap, judged, paired
from ucl.experiments.study import Analysis, Study, bases_of, trial_of
from ucl.figures.findings import change_dots
from ucl.trials.metrics import METRICS, N_BLOCKS, accepted_classes, blocks_of
from ucl.trials.settings import title_of_setting
from ucl.trials.specs import Splitting

Switched = frozenset[str]
"""The settings that have the first model's value, where the others have the second's."""

_MOST_FOR_ALL_ORDERS = 4
_MOST_CLASSES_DRAWN = 12
_TEST = ["change", "interval", "finding"]
_COLUMNS = {
    "settings": ["setting", "first", "second", *_TEST],
    "classes": ["class", "first", "second", *_TEST, "won", "lost"],
    "rows": ["row", "name", "class", "first", "second", "tested", "won", "lost"],
}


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
        tables = map(to_terminal, _tables(self, "First", "Second").values())
        return "\n\n".join([_sentence(self, "The first model", "the second"), *tables])


def attribution(results: Results) -> Finding:
    """Share the difference between a study's reference and its first other variant among the classes and the settings.

    The settings get shares if the study has the models between the two, as that of `explain` does.

    Parameters
    ----------
    results : Results
        From `run`, of a study whose measure is the accuracy or the covering rate.

    Returns
    -------
    Finding
        Its table has a row for each class, as `Explanation.classes` has.

    References
    ----------
    Shapley, "A Value for n-Person Games", Contributions to the Theory of Games II, 1953.

    Examples
    --------
    >>> from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, attribution, run
    >>> variants = [Variant(name, DataSpec("wine"), ModelSpec.of(name)) for name in ("sure", "pl-knn")]
    >>> len(attribution(run(Study(variants, splits=Splits(n_folds=3)))).table)
    3
    """
    conclusion, titles = _conclusion(results), [results.study.variants[end].title for end in _ends(results.study)]
    found = explanation_in(conclusion)
    conclusion = {"sentence": _sentence(found, *titles), "titles": titles, **conclusion}  # a saved sentence stays
    results = replace(results, study=replace(results.study, analysis=Analysis.ATTRIBUTION), conclusion=conclusion)
    tables = _tables(found, *titles)
    exhibits = [_exhibit(found, name, columns) for name, columns in tables.items()]
    return Finding(results, str(conclusion["sentence"]), found.classes, tables=tables, exhibits=exhibits)


def explanation_in(conclusion: Mapping[str, Any] | None) -> Explanation:
    """Return what `attribution` has left in its results. A file keeps no rows, since they are the user's data."""
    parts = conclusion or {}
    tables = {name: pd.DataFrame(parts.get(name, []), columns=columns) for name, columns in _COLUMNS.items()}
    settings, classes = (
        tables[name].astype(dict.fromkeys(_TEST[:2], float)).set_axis(tables[name][key].tolist())
        for name, key in (("settings", "setting"), ("classes", "class"))
    )
    interval = np.nan if parts["interval"] is None else float(parts["interval"])
    return Explanation(float(parts["change"]), interval, parts["metric"], settings, classes, tables["rows"])


def _ends(study: Study) -> tuple[int, int]:
    """Return the positions of the first model and of the second, which is its reference."""
    for position, base in enumerate(bases_of(study)):
        if base is not None and base != position:
            return position, base
    raise ValueError("An attribution needs a variant beside the reference. Add one.")


def _conclusion(results: Results) -> Mapping[str, Any]:
    if results.conclusion is not None:
        return results.conclusion
    study, measure, (first, second) = results.study, measure_of(results), _ends(results.study)
    fits = [fit for fit in results.fits if study.variants[fit.variant].group == study.variants[first].group]
    scores, by_split = Scores(fits, measure), {(fit.variant, fit.split_seed, fit.fold, fit.seed): fit for fit in fits}
    if not scores.splits or np.isnan(scores.of(first) + scores.of(second)).any():
        raise ValueError("\n".join(["No split has all the fits that the explanation needs.", *failures(results)]))
    if any(fit.predicted is None and not fit.error for fit in fits):
        raise ValueError(
            "An attribution needs the predictions, which a result file does not keep. Run the study again."
        )
    with caching():
        pairs = [
            tuple(_Tested.of(study, by_split[end, *split], measure) for end in (first, second))
            for split in scores.splits
        ]
    whole, classes, rows = scores.difference(first, second), _by_class(pairs, scores.overlap), _by_row(pairs)
    for outcome, other in (("won", "lost"), ("lost", "won")):
        counts = rows.loc[rows[outcome] > rows[other], "class"].value_counts()
        classes[outcome] = counts.reindex(classes["class"], fill_value=0).to_numpy()
    tables = {"settings": _by_setting(study, scores, first), "classes": classes, "rows": rows}
    records = {name: table[_COLUMNS[name]].to_dict("records") for name, table in tables.items()}
    return {"change": whole.mean, "interval": whole.interval(), "metric": measure, **records}


def step_weights(names: Sequence[str]) -> dict[str, dict[Switched, float]]:
    """Return, for each setting, the weight of each model's score in its Shapley value.

    A few settings are switched in all orders. Of many, each comes twice in each place, and as often early as late.
    """
    turns = [(*names[start:], *names[:start]) for start in range(len(names))]
    orders = list(permutations(names)) if len(names) <= _MOST_FOR_ALL_ORDERS else turns + [turn[::-1] for turn in turns]
    counts: dict[str, Counter[Switched]] = {name: Counter() for name in names}
    for order in orders:
        for position, name in enumerate(order):
            counts[name].update({frozenset(order[: position + 1]): 1, frozenset(order[:position]): -1})
    return {name: {model: count / len(orders) for model, count in counts[name].items()} for name in names}


def _by_setting(study: Study, scores: Scores, first: int) -> pd.DataFrame:
    """Each axis on which the two models lie apart is a setting. The shares add up to the whole change."""
    ours, theirs = (study.variants[end].place for end in _ends(study))
    sides = {axis.name: pair for axis, *pair in zip(study.axes, ours, theirs, strict=True) if pair[0] != pair[1]}
    positions = {each.place: at for at, each in enumerate(study.variants) if each.group == study.variants[first].group}

    def scores_of(switched: Switched) -> FloatArray:
        place = (pair[axis.name not in switched] for axis, *pair in zip(study.axes, ours, theirs, strict=True))
        return scores.of(positions.get(tuple(place)))

    shares = [
        paired(np.sum([weight * scores_of(model) for model, weight in weights.items()], axis=0), scores.overlap)
        for weights in step_weights(list(sides)).values()
    ]
    values = [(name, *pair) for name, pair in sides.items()]
    return pd.DataFrame(values, columns=_COLUMNS["settings"][:3], dtype=object).assign(**judged(shares))


class _Tested(NamedTuple):
    """One fit's predictions, for those of its held-out rows that can be judged."""

    pool: Dataset
    rows: IntArray
    predicted: IntArray
    accepted: BoolArray

    @classmethod
    def of(cls, study: Study, fit: Fit, measure: str) -> "_Tested":
        trial = trial_of(study.variants[fit.variant], study.splits, fit.seed)
        if measure not in ("accuracy", "covering") or fit.predicted is None:
            raise ValueError(f"Only the accuracy and the covering rate can be shared among the classes; got {measure}.")
        pool, rows = trial.pool if measure == "accuracy" else replace(trial.pool, y=None), trial.folds[fit.fold][1]
        accepted = accepted_classes(pool)[rows]
        is_judged = accepted.any(axis=1)
        return cls(trial.pool, rows[is_judged], fit.predicted[is_judged].astype(int), accepted[is_judged])

    @property
    def is_right(self) -> BoolArray:
        return self.accepted[np.arange(len(self.rows)), self.predicted]

    @property
    def membership(self) -> FloatArray:
        """Each row's share in each class. Without true labels, a row is shared among its candidates."""
        return self.accepted / self.accepted.sum(axis=1, keepdims=True)

    @property
    def credit(self) -> FloatArray:
        """(classes, blocks), so that the sum over classes of the mean over blocks is the fit's score."""
        in_block = blocks_of(len(self.pool.X))[self.rows, None] == np.arange(N_BLOCKS)
        return (self.membership.T * self.is_right) @ in_block * N_BLOCKS / len(self.rows)


def _by_class(pairs: Sequence[Sequence[_Tested]], overlap: Overlap) -> pd.DataFrame:
    """Return a row for each class: its part of the whole `change`, and the `first` and `second` score within it."""
    parts, names = np.array([first.credit - second.credit for first, second in pairs]), pairs[0][0].pool.class_names
    if overlap.splitting != Splitting.DRAWS:
        parts = parts.mean(axis=2, keepdims=True)
    table = pd.DataFrame({"class": names})
    for side, fits in zip(("first", "second"), zip(*pairs, strict=True), strict=True):
        right, tested = (sum(fit.is_right @ fit.membership for fit in fits), sum(fit.membership.sum(0) for fit in fits))
        table[side] = np.divide(right, tested, out=np.full(len(names), np.nan), where=tested > 0)
    table = table.dropna(subset=["first", "second"], how="all")
    return table.assign(**judged([paired(parts[:, label], overlap) for label in table.index]))


def _by_row(pairs: Sequence[Sequence[_Tested]]) -> pd.DataFrame:
    """Return each row that one model got right and the other wrong in some split, from most won to most lost.

    Generated data has other rows under another seed or overlap, so only the splits of the first fit's rows count.
    """
    pool = pairs[0][0].pool
    n_rows, names = len(pool.X), np.array(pool.class_names, dtype=object)
    tested, won, lost = np.zeros((3, n_rows), dtype=int)
    said = np.zeros((2, 2, n_rows), dtype=int)  # by outcome and side, as last seen
    for first, second in pairs:
        if all(fit.pool.X is pool.X or np.array_equal(fit.pool.X, pool.X, True) for fit in (first, second)):
            rows, ours, theirs = np.intersect1d(first.rows, second.rows, return_indices=True)
            lead = first.is_right[ours].astype(int) - second.is_right[theirs]
            tested[rows] += 1
            for outcome, (counts, sign) in enumerate(((won, 1), (lost, -1))):
                counts[rows[lead == sign]] += 1
                said[outcome][:, rows[lead == sign]] = (
                    first.predicted[ours[lead == sign]],
                    second.predicted[theirs[lead == sign]],
                )
    rows = np.flatnonzero(won + lost)
    usually = np.where(won[rows] >= lost[rows], said[0][:, rows], said[1][:, rows])
    truth = np.full(n_rows, UNKNOWN) if pool.y is None else pool.y
    table = pd.DataFrame(
        {
            "row": rows,
            "name": [row_name(pool, row) for row in rows.tolist()],
            "class": np.array([*names, None])[truth[rows]],
            "first": names[usually[0]],
            "second": names[usually[1]],
            "tested": tested[rows],
            "won": won[rows],
            "lost": lost[rows],
        }
    )
    return table.iloc[np.argsort(lost[rows] - won[rows], kind="stable")].reset_index(drop=True)


def _sentence(found: Explanation, first: str, second: str) -> str:
    if not found.change and not found.classes["change"].any():
        return f"{first} and {second} score the same in every class."
    gap = f"{first} is {size_of(found.change)} {'ahead of' if found.change >= 0 else 'behind'} {second}"
    if not abs(found.change) > found.interval:
        return f"{gap}. That is not clear, so its parts may be chance."

    def largest(table: pd.DataFrame) -> pd.Series:
        return table.iloc[int((table["change"] * found.change).argmax())]

    parts = [f"{signed(largest(found.classes)['change'])} in “{largest(found.classes)['class']}”"]
    if len(found.settings) > 1:
        setting = largest(found.settings)
        parts.insert(0, f"{signed(setting['change'])} from {title_of_setting(setting['setting'])}")
    return f"{gap}; the largest part{'s are' if len(parts) > 1 else ' is'} {enumerated(parts)}."


def _tables(found: Explanation, first: str, second: str) -> dict[str, Columns]:
    settings, classes, score = found.settings, found.classes, METRICS[found.metric].title
    of_settings = [
        Column("Setting", list(map(title_of_setting, settings["setting"]))),
        Column(first, settings["first"], Unit.SETTING),
        Column(second, settings["second"], Unit.SETTING),
        *change_columns(settings, "Share of the change"),
    ]
    of_classes = [
        Column("Class", classes["class"]),
        Column(f"{score}, {first}", classes["first"], Unit.SHARE),
        Column(f"{score}, {second}", classes["second"], Unit.SHARE),
        *change_columns(classes, "Part of the change"),
    ]
    return ({"settings": of_settings} if len(settings) else {}) | {"classes": of_classes}


def _exhibit(found: Explanation, name: str, columns: Columns) -> Exhibit:
    """Draw the settings' shares or the classes' parts, the largest gain first."""
    table = getattr(found, name).assign(title=list(columns[0].values), is_reference=False)
    drawn = table.sort_values("change", key=abs, ascending=False, kind="stable")[:_MOST_CLASSES_DRAWN]
    drawn = drawn.assign(is_clear=drawn["finding"].isin(CLEAR_VERDICTS)).sort_values(
        "change", ascending=False, kind="stable"
    )
    which = f"The {len(drawn)} largest parts" if len(drawn) < len(table) else "The parts"
    figure = change_dots(drawn, drawn["title"].tolist(), found.metric, columns[-2].title)
    reading = f"{which} of the change, by {columns[0].title.lower()}. All parts add up to it. {HOLLOW}"
    return Exhibit(name, figure, reading, 86 + 22 * max(len(drawn), 4), columns)

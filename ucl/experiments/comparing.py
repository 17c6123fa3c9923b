"""`differences`: each variant against its reference, on the splits that they share."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ucl._formats.tables import Column, Columns, Unit
from ucl._formats.words import enumerated
from ucl.datasets.catalog import title_of_dataset
from ucl.experiments.finding import HOLLOW, Exhibit, Finding, change_columns, signed, size_of
from ucl.experiments.results import Fit, Results, Scores, measure_of
from ucl.experiments.significance import CLEAR_VERDICTS, Difference, Verdict, judged, two_sample
from ucl.experiments.study import Study, Variant, bases_of, describe_place, is_check
from ucl.figures import findings
from ucl.figures.findings import mean_curves
from ucl.trials.metrics import BY_THIRD, METRICS
from ucl.trials.settings import split_noun
from ucl.trials.specs import DataSpec, Splitting, strategy_of

SUMMARY_COLUMNS = ["dataset", "method", "mean", "std", "splits", "change", "interval", "p_value", "p_holm", "finding"]
_WIDEST_WORTH_TELLING = 0.2
"""A study that could only have seen larger differences of shares than this could have seen none that matters."""
CITATION = "Dong, Hang, Wei and Zhang, “Can Label-Specific Features Help Partial-Label Learning?”, AAAI 2023"


def differences(results: Results) -> Finding:
    """Set each variant against its reference, and test all the differences together.

    Parameters
    ----------
    results : Results
        From `run`.

    Returns
    -------
    Finding
        Its table has a row for each variant: the `dataset` and the `method`; the measure's `mean` and `std` over the
        `splits` that its whole group has; its paired `change` from the reference, and that test's `p_value` alone.
        `p_holm`, the half-width of the `interval` and the `finding` ("higher", "lower" or "not clear") allow for all
        the comparisons in the table, and always agree. An interval that would rule out next to nothing is NaN.

    References
    ----------
    Nadeau and Bengio, "Inference for the Generalization Error", Machine Learning 52, 2003.

    Examples
    --------
    >>> from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, differences, run
    >>> variants = [Variant(f"β = {beta}", DataSpec("glass"), ModelSpec.of("ucl", beta=beta)) for beta in (0.95, 0)]
    >>> differences(run(Study(variants, measure="disambiguation"))).table["finding"].tolist()
    ['', 'lower']
    """
    study, measure = results.study, measure_of(results)
    table = pd.DataFrame(_rows(results, measure))
    tested = judged(table.pop("difference").tolist(), METRICS[measure].is_count)
    table = table.assign(**tested, is_clear=np.isin(tested["finding"], CLEAR_VERDICTS))
    table = table[[*SUMMARY_COLUMNS, *table.columns.drop(SUMMARY_COLUMNS)]]
    columns = _columns(table, study, measure)
    return Finding(
        results,
        _what_remains(table) if is_check(study) else _sentence(table, study, measure),
        table,
        tables={study.name: columns},
        exhibits=list(_exhibits(table, study, measure, columns)),
        remarks=list(filter(None, [_what_it_could_see(table, measure), *_on_the_paper(table)])),
    )


def _details(study: Study) -> list[str]:
    """Return the further measures for its table. On a long tail they start with each third of the classes."""
    has_tail = any(variant.data.imbalance > 1 for variant in study.variants)
    return list(dict.fromkeys([*(BY_THIRD if has_tail else ()), *study.details]))


def _labels(study: Study) -> list[str]:
    """Name each variant by what sets it apart within its group."""
    titles = {(variant.group, variant.title) for variant in study.variants}
    places = {(variant.group, variant.place) for variant in study.variants}
    n_titles, n_places = (Counter(group for group, _ in pairs) for pairs in (titles, places))
    labels = []
    for variant in study.variants:
        place = describe_place(study.axes, variant.place) if n_places[variant.group] > 1 else ""
        title = variant.title if n_titles[variant.group] > 1 or not place else ""
        labels.append(", ".join(filter(None, [title, place])))
    return labels


def _series(study: Study) -> list[str]:
    """Name the curve that each variant lies on: by its dataset, its model, or both."""
    pairs = [(title_of_dataset(variant.data.dataset), variant.title) for variant in study.variants]
    has_datasets, has_titles = (len(set(names)) > 1 for names in zip(*pairs, strict=True))
    return [", ".join(pair) if has_datasets and has_titles else pair[has_titles] for pair in pairs]


def _rows(results: Results, measure: str) -> Iterator[dict[str, Any]]:
    study = results.study
    labels, series, bases = _labels(study), _series(study), bases_of(study)
    groups: dict[str, dict[int, list[Fit]]] = {}
    for fit in sorted(results.fits, key=lambda fit: fit.variant):
        groups.setdefault(study.variants[fit.variant].group, {}).setdefault(fit.variant, []).append(fit)
    for group, members in groups.items():
        scores = Scores([fit for fits in members.values() for fit in fits], measure)
        for position, fits in members.items():
            variant, base = study.variants[position], bases[position]
            own, theirs = (scores.of(each).mean(axis=1) for each in (position, base))
            known, is_reference = pd.Series(own), position == base
            measured = pd.DataFrame([vars(fit.metrics) for fit in fits])
            published = published_accuracy(variant, fits[0]) if measure == "accuracy" and not study.axes else ()
            yield {
                "dataset": variant.data.dataset if study.axes else group,
                "method": labels[position],
                "mean": known.mean(),
                "std": known.std(),
                "splits": known.count(),
                "difference": Difference(0.0) if is_reference else scores.difference(position, base),
                "papers_test": Verdict.UNTESTED if is_reference else two_sample(own, theirs).verdict,
                "position": position,
                "name": variant.name,
                "group": group,
                "place": variant.place,
                "series": series[position],
                "base": "" if base is None else labels[base],
                "is_reference": is_reference,
                "is_oracle": strategy_of(variant.model) == "oracle",
                "at_first": math.nan if variant.at_first is None else variant.at_first,
                "splitting": scores.overlap.splitting,
                "ridge": measured["fitted_ridge"].dropna().median(),
                **measured[_details(study)].mean(),
                **dict(zip(("published", "published_std"), published or (math.nan, math.nan), strict=True)),
            }


def largest_change(table: pd.DataFrame) -> pd.Series | None:
    """Return the row of the largest clear change, or if none is clear, of the largest."""
    others = table[~table["is_reference"]].dropna(subset="change")
    rows = others[others["is_clear"]] if others["is_clear"].any() else others
    return None if rows.empty else rows.iloc[int(rows["change"].abs().argmax())]


def _sentence(table: pd.DataFrame, study: Study, measure: str) -> str:
    title, is_count = METRICS[measure].title, METRICS[measure].is_count
    tested = table[table["finding"] != Verdict.UNTESTED]
    if (row := largest_change(tested)) is None:
        if len({variant.name for variant in study.variants}) == 1:
            return "With only one model, there is no difference to test."
        return f"There is no verdict until two models have a few {split_noun(table['splitting'].iloc[0])} each."
    if not (tested["change"].any() or (tested["p_value"] < 1).any() or tested["interval"].any()):
        return f"{title} was the same every time."
    is_dataset = row["group"].startswith(study.variants[row["position"]].data.dataset)
    where = f" {'on' if is_dataset else 'at'} {title_of_dataset(row['group'])}" if table["group"].nunique() > 1 else ""
    size, side = size_of(row["change"], is_count), "higher" if row["change"] > 0 else "lower"
    if not row["is_clear"]:
        return f"No difference in {title.lower()} is clear; the largest is {size}, with {row['method']}{where}."
    n_clear = tested["is_clear"].sum()
    count = (
        f"; {n_clear} of {len(tested)} differences {'is' if n_clear == 1 else 'are'} clear" if len(tested) > 1 else ""
    )
    return f"{title} is {size} {side} with {row['method']} than with {row['base']}{where}{count}."


def _what_remains(table: pd.DataFrame) -> str:
    """Word a study that checks another's differences. Each of its groups is one way of making the comparison fairer."""
    checked = table.dropna(subset=["at_first", "change"])
    if checked.empty:
        return "The clear differences are being checked."
    largest = checked.iloc[int(checked["at_first"].abs().argmax())]
    rows = checked[checked["name"] == largest["name"]].to_dict("records")
    parts = [f"{signed(row['change'])}{'' if row['is_clear'] else ' (not clear)'} with {row['group']}" for row in rows]
    return f"Of the {signed(largest['at_first'])} points of {largest['method']}, there remain {enumerated(parts)}."


def _what_it_could_see(table: pd.DataFrame, measure: str) -> str:
    """Say what a verdict of no clear difference is worth."""
    intervals, is_count = table.loc[table["finding"] == Verdict.UNCLEAR, "interval"], METRICS[measure].is_count
    if intervals.empty or not (usual := intervals.fillna(np.inf).median()):
        return ""
    if usual > _WIDEST_WORTH_TELLING and not is_count:
        return f"These few {split_noun(table['splitting'].iloc[0])} could hardly have shown a difference. Run more."
    return f"Where a difference is not clear, this study could have seen one of about {size_of(usual, is_count)}."


def _on_the_paper(table: pd.DataFrame) -> Iterator[str]:
    """Credit any published figures, and say where the paper's own test would find otherwise."""
    if table["published"].isna().all() or table["group"].nunique() > 1:
        return
    yield f"Published: {CITATION}, with its own preprocessing, tuning and draw of candidates."
    is_tested = (table["finding"] != Verdict.UNTESTED) & (table["papers_test"] != Verdict.UNTESTED)
    differing = table[is_tested & (table["papers_test"] != table["finding"])]
    if len(differing):
        others = enumerated(f"“{row.method}” {row.papers_test}" for row in differing.itertuples())
        yield f"The paper's t-test, which neither pairs the folds nor allows for their overlap, would call {others}."


def _change_title(table: pd.DataFrame) -> str:
    bases = table.loc[~table["is_reference"] & (table["base"] != ""), "base"]
    if bases.nunique() <= 1:
        return f"Change from {next(iter(bases), table['method'].iloc[0])}"
    is_chain = bases.tolist() == table["method"].tolist()[:-1]
    return "Change from the step before" if is_chain else "Change from each reference"


def _columns(table: pd.DataFrame, study: Study, measure: str) -> Columns:
    is_count, titles = METRICS[measure].is_count, [study.variants[position].title for position in table["position"]]
    unit = Unit.AMOUNT if is_count else Unit.SHARE
    ridges = [None if pd.isna(ridge) else float(f"{ridge:.2g}") for ridge in table["ridge"]]
    shown = table.assign(finding=table["finding"].mask(table["is_reference"], "reference"))
    if not study.axes:  # along an axis, the reference is a point of the curve
        shown["change"] = table["change"].mask(table["is_reference"])
    change, finding = change_columns(shown, _change_title(table), is_count)
    places = [
        Column(axis.short_label, [axis.describe(p[at]) if axis.titles else p[at] for p in table["place"]], Unit.SETTING)
        for at, axis in enumerate(study.axes)
    ]
    has_groups = table["dataset"].nunique() > 1
    wanted = {
        Column(
            "With" if is_check(study) else "Dataset", table["dataset"], is_shown=has_groups or is_check(study)
        ): True,
        Column("Method", titles): not study.axes or len(set(titles)) > 1,
        **dict.fromkeys(places, True),
        Column(METRICS[measure].title, table["mean"], unit, table["std"], "standard deviation"): True,
        replace(published_column(table), is_shown=not has_groups): table["published"].notna().any(),
        Column("Change at first", table["at_first"], change.unit): is_check(study),
        change: True,
        Column("p, Holm-corrected", table["p_holm"], Unit.P_VALUE, is_shown=has_groups and not is_check(study)): True,
        finding: True,
        Column("Splits", table["splits"], is_shown=table["splits"].nunique() > 1): True,
        Column("Median ridge", ridges, Unit.SETTING, is_shown=not has_groups): len(set(ridges) - {None}) > 1
        and not study.axes,
        **{
            replace(_detail(table, name), is_shown=not has_groups or name in BY_THIRD): name != measure
            for name in _details(study)
        },
    }
    return [column for column, is_wanted in wanted.items() if is_wanted]


def _detail(table: pd.DataFrame, name: str) -> Column:
    unit = Unit.PLAIN if name == "seconds" else Unit.AMOUNT if METRICS[name].is_count else Unit.SHARE
    return Column(METRICS[name].title, table[name], unit, digits=2 if name == "seconds" else 3)


def published_column(table: pd.DataFrame) -> Column:
    return Column("Published", table["published"], Unit.SHARE, table["published_std"], "standard deviation", digits=4)


def _exhibits(table: pd.DataFrame, study: Study, measure: str, columns: Columns) -> Iterator[Exhibit]:
    """One axis gives curves, two give heat maps, and any other study a dot for each variant.

    The curves are of the changes along the axis, or of the means where several models are compared at each value.
    """
    title, others = _change_title(table), table[~table["is_reference"]]
    if others.empty:
        return
    if len(study.axes) == 1 and table.groupby("group")["place"].nunique().max() == 1:
        for number, (dataset, part) in enumerate(several := table.groupby("dataset", sort=False), start=1):
            figure = mean_curves(
                part.assign(series=part["method"]), study.axes[0], measure, title_of_dataset(str(dataset))
            )
            reading = "Each line is a method's mean. The table says which differences are clear."
            yield Exhibit(f"curves-{number}" if len(several) > 1 else "curves", figure, reading, 330, columns)
    elif len(study.axes) == 1:
        figure = findings.change_curves(table, study.axes[0], measure, title)
        yield Exhibit("curves", figure, f"Each against the reference, on the same rows. {HOLLOW}", 330, columns)
    elif len(study.axes) == 2:
        for number, series in enumerate(several := others["series"].unique()):
            part = table[table["series"] == series]
            reference = next(iter(part.loc[part["is_reference"], "place"]), ())
            own_title = f"{series}: {title.lower()[0]}{title[1:]}" if table["series"].nunique() > 1 else title
            figure = findings.change_cells(part, study.axes, measure, own_title, reference)
            reading = "Blue is higher and orange lower. A grey cell, in brackets, is no clear difference."
            yield Exhibit(f"grid-{number + 1}" if len(several) > 1 else "grid", figure, reading, 440, columns)
    else:
        if others["base"].nunique() == 1:
            others = others.sort_values("change", ascending=False, kind="stable")
        labels = others["method"] if table["group"].nunique() == 1 else others["group"] + ": " + others["method"]
        figure, height = findings.change_dots(others, labels.tolist(), measure, title), 86 + 25 * max(len(others), 4)
        yield Exhibit("differences", figure, f"Right of the line is higher. {HOLLOW}", height, columns)


@cache
def _table() -> pd.DataFrame:
    path = Path(__file__).with_name("published.csv")
    return pd.read_csv(path, comment="#", index_col="condition", encoding="utf-8").fillna("")


def published_accuracy(variant: Variant, fit: Fit) -> tuple[float, ...]:
    """Return the paper's mean and deviation for this method, at its defaults, on these candidates; or nothing."""
    model, data, made = variant.model, variant.data, dict(fit.conditions)
    if model.parameters or model.tuning or model.method.name not in _table() or fit.splitting == Splitting.DRAWS:
        return ()
    # Under another name, as in an ablation, it is not being compared.
    if variant.name.lower() != model.method.name or data.imbalance != DataSpec.imbalance:
        return ()
    others = ("p", "epsilon", "q", "look_alike", "noise", "candidate_maker")
    is_made_as_in_paper = all(getattr(data, name) == getattr(DataSpec, name) for name in others)
    for condition in (data.dataset, f"{data.dataset} r={made.get('r')}" if is_made_as_in_paper else ""):
        if condition in _table().index and (figure := _table().loc[condition, model.method.name]):
            return tuple(map(float, figure.split("±")))
    return ()

"""Between studies and a table of fits, which its user may have filtered, joined to others or renamed."""

import json
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from typing import Any

import pandas as pd

from ucl._formats.names import as_plain
from ucl._formats.words import enumerated
from ucl.experiments.result_file import DAMAGE, studies_in
from ucl.experiments.results import (
    BY_BLOCK,
    COLUMNS,
    CONDITIONS,
    READ_COLUMNS,
    SETUP,
    SWEEPS,
    TEST_KEY,
    Fit,
    Line,
    Results,
    read_fit,
    read_study,
    read_variant,
    record_of,
    settings_fitted,
)
from ucl.experiments.study import Analysis, Study, Variant, bases_of, from_reference, references_of
from ucl.experiments.sweeping import name_of_place, with_values_of
from ucl.trials.settings import Settings, describe_setting
from ucl.trials.specs import Splitting

_Key = tuple[str, tuple[Any, ...]]
"""A row's group, and its values in the columns that are compared."""
_REMEDY = "Run them with the same arguments"


def _lines_in(table: Any) -> list[Line]:
    if not (isinstance(table, pd.DataFrame) and set(COLUMNS) <= set(table.columns) and table[SETUP].notna().all()):
        raise ValueError(
            "This is not a table of fits. Pass one from compare, sweep, ablate or load_results, with all its columns."
        )
    if table.empty:
        raise ValueError("The table has no rows. Check how it was filtered.")
    texts = dict.fromkeys(["error", *BY_BLOCK.values()], "")
    rows = table[READ_COLUMNS].astype(dict.fromkeys(texts, object)).fillna(texts).to_dict("records")
    try:
        lines = [_with_new_title(json.loads(row[SETUP]) | row) for row in rows]
        for line in lines:
            read_fit(line)
    except DAMAGE as error:
        raise ValueError("A row of the table has a value of the wrong kind. Pass the table as it was made.") from error
    return lines


def _with_new_title(line: Line) -> Line:
    """A renamed method is another variant, and a renamed sweep another study."""
    if (title := str(line["method"])) == line["fitted"]["title"]:
        return line
    if line["design"]["name"] in SWEEPS:
        design = line["design"] | {"id": f"{line['design']['id']}, {title}"}
        return line | {"fitted": line["fitted"] | {"title": title}, "design": design}
    return line | {"fitted": line["fitted"] | {"title": title, "name": title, "base": ""}}


def rows_of(table: pd.DataFrame, names: Sequence[str], function: str) -> pd.DataFrame:
    """Return the rows of the studies with these names, which are those that this function makes."""
    is_wanted = [line["design"]["name"] in names for line in _lines_in(table)]
    if not any(is_wanted):
        raise ValueError(f"The table has no fits of {function}. Use the plot that has the name of its own function.")
    return table[is_wanted]


def studies_of(table: pd.DataFrame) -> list[Results]:
    """Return the table's studies as they were run, less the rows that it no longer has."""
    lines = _lines_in(table)
    variants = sorted(dict.fromkeys((line["position"], line["fitted"]["name"]) for line in lines), key=itemgetter(0))
    positions = {variant: position for position, variant in enumerate(variants)}
    studies = studies_in(line | {"position": positions[line["position"], line["fitted"]["name"]]} for line in lines)
    if sum(len(results.fits) for results in studies) < len(lines):
        raise ValueError("The table has the same fit twice. Give the joined tables different names under “method”.")
    return [replace(results, n_planned=_n_planned(results.study, results.fits)) for results in studies]


def _n_planned(study: Study, fits: Sequence[Fit]) -> int:
    """A table may have been cut down to some of its variants and seeds, but each of those needs all its folds."""
    n_splits = {(fit.variant, fit.seed): fit.n_splits for fit in fits}
    return sum(min(study.splits.limit or count, count) for count in n_splits.values())


def results_in(table: pd.DataFrame, by: Sequence[str] = ("method",), reference: Any = None) -> Results:
    """Return a whole table as one study, whose variants are the values of the columns `by`.

    Rows that differ in their candidates, their splits or any further column are put into groups of their own.
    """
    lines, table = _lines_in(table), table.reset_index(drop=True)
    if missing := [column for column in by if column not in table]:
        raise ValueError(f"The table has no column {missing[0]!r}. Choose from {', '.join(map(str, table.columns))}.")
    design = _joint_design(lines, by)
    compared = [*by, *(axis["name"] for axis in design["axes"])]
    is_as_run = bool(design["axes"]) or not any(line["design"]["axes"] for line in lines)
    recorded = [line["fitted"]["group"] if is_as_run else line["dataset"] for line in lines]
    values = list(table[compared].itertuples(index=False, name=None))
    keys = list(zip(_groups(table, recorded, compared), values, strict=True))
    variants = _variants(dict(zip(keys, lines, strict=True)), by, has_axes=bool(design["axes"]))
    positions = {key: position for position, key in enumerate(variants)}
    fits = [replace(read_fit(line), variant=positions[key]) for line, key in zip(lines, keys, strict=True)]
    if len({(fit.variant, fit.seed, fit.fold) for fit in fits}) < len(fits):
        raise ValueError("The table has the same fit twice. Add a column that tells the joined tables apart.")
    study = read_study(design, list(variants.values()))
    study = replace(study, axes=with_values_of(study.axes, study.variants))
    if reference is not None or not study.axes:  # a sweep keeps its own
        study = from_reference(study, _name_of(reference, variants, study))
    _check_pairs(study, fits, table, have_same_rows=not {"train_size", "overlap"} & set(compared))
    releases = " and ".join(dict.fromkeys(line["release"] for line in lines))
    return Results(study, fits, _n_planned(study, fits), release=releases, identity=design["id"])


def _joint_design(lines: Sequence[Line], by: Sequence[str]) -> Line:
    """Return the first study's design, with the others' caveats. It keeps its axes if all rows lie along them."""
    designs = list({line["design"]["id"]: line["design"] for line in lines}.values())
    axes = {tuple(axis["name"] for axis in design["axes"]) for design in designs}
    is_one_sweep = len(designs) == 1 or (len(axes) == 1 and len({line["method"] for line in lines}) == 1)
    texts = {name: [text for design in designs for text in design[name]] for name in ("caveats", "origin")}
    joint = designs[0] | {name: list(dict.fromkeys(each)) for name, each in texts.items()}
    return joint if is_one_sweep and list(by) == ["method"] else joint | {"axes": []}


def _groups(table: pd.DataFrame, recorded: Sequence[str], compared: Sequence[str]) -> list[str]:
    """Title each row's group by what it was run as, and by the columns that vary within that."""
    # More draws of one seed start with the same draws, while another number of folds cuts the rows anew.
    n_folds = table["n_splits"].mask(table["splitting"] == Splitting.DRAWS)
    parting = ["method", *CONDITIONS, *table.columns.drop(COLUMNS), "splitting", "n_folds"]
    columns = table.assign(n_folds=n_folds)[[name for name in dict.fromkeys(parting) if name not in compared]]
    titles = list(recorded)
    for _, part in columns.groupby(pd.Series(recorded), sort=False):
        for row, own in zip(part.index, part.loc[:, part.nunique(dropna=False) > 1].to_dict("records"), strict=False):
            words = [describe_setting(str(name), as_plain(value)) for name, value in own.items() if value == value]
            titles[row] = ", ".join([titles[row], *words])
    return titles


def _variants(lines: Mapping[_Key, Line], by: Sequence[str], has_axes: bool) -> dict[_Key, Variant]:
    variants: dict[_Key, Variant] = {}
    names: dict[str, str] = {}
    for (group, values), line in lines.items():
        variant = replace(read_variant(line["fitted"]), group=group)
        if list(by) != ["method"]:
            variant = replace(variant, name=(name := name_of_place(by, values)), title=name, place=(), base="")
        elif not has_axes:  # a method may have had another name in each study, but two never share one
            name = variant.title if variant.place or variant.name in names.values() else variant.name
            variant = replace(variant, name=names.setdefault(variant.title, name), place=(), base="")
        variants[group, values] = variant
    return variants


def _name_of(reference: Any, variants: Mapping[_Key, Variant], study: Study) -> str:
    """Find a reference by its values in the table, or by its name. By default it is the first."""
    values = as_plain(reference if isinstance(reference, list | tuple) else [reference])
    for (_, own), variant in variants.items():
        if reference is None or values in (own, variant.place, (variant.name,), (variant.title,)):
            return variant.name
    offered = ", ".join(references_of(study).values())
    raise ValueError(f"The reference {reference!r} was not {'tried' if study.axes else 'run'}. Choose from {offered}.")


def _check_pairs(study: Study, fits: Sequence[Fit], table: pd.DataFrame, have_same_rows: bool) -> None:
    """Refuse a table in which something was run on the reference's data, but never on its splits and candidates."""
    variants, bases = study.variants, bases_of(study)
    rows: dict[tuple[int | None, int, int], str | None] = {
        (fit.variant, fit.seed, fit.fold): dict(fit.conditions).get(TEST_KEY) for fit in fits
    }
    paired = set()
    for fit in fits:
        ours, theirs = (rows.get((position, fit.seed, fit.fold)) for position in (fit.variant, bases[fit.variant]))
        if theirs is not None:
            paired.add(variants[fit.variant].title)
            if have_same_rows and ours and theirs and ours != theirs:
                raise ValueError(
                    f"The fits on {variants[fit.variant].data.dataset} were not all tested on the same rows, so they "
                    f"can't be paired. {_REMEDY}, or add a column that tells them apart."
                )
    of_reference = {
        variants[fit.variant].data.dataset: at for at, fit in enumerate(fits) if bases[fit.variant] == fit.variant
    }
    for at, variant in ((at, variants[fit.variant]) for at, fit in enumerate(fits)):
        if variant.title not in paired and variant.data.dataset in of_reference:
            row, other = table.iloc[at], table.iloc[of_reference[variant.data.dataset]]
            names = [*CONDITIONS, *table.columns.drop(COLUMNS), "splitting", "n_splits"]
            differing = [name for name in names if str(row[name]) != str(other[name])] or ["seed"]
            how = ", ".join(f"{name} is {row[name]} against {other[name]}" for name in differing)
            raise ValueError(f"{variant.title} can't be paired with {other['method']}, since {how}. {_REMEDY}.")


def families(studies: Sequence[Results]) -> dict[str, list[Results]]:
    """Group a file's studies by their kind, under labels such as "compare" and "sweep of rho".

    Fits that other code made, or that are of other data, never join the newest: they become "compare (2)", and so on.
    """
    found: dict[str, list[list[Results]]] = {_label(results.study): [] for results in studies}
    for results in reversed(studies):
        alike = found[_label(results.study)]
        if family := next((each for each in alike if all(_can_join(results, other) for other in each)), None):
            family.insert(0, results)
        else:
            alike.append([results])
    return {
        label if number == 1 else f"{label} ({number})": family
        for label, alike in found.items()
        for number, family in enumerate(alike, start=1)
    }


def _label(study: Study) -> str:
    return f"{study.name} of {','.join(axis.name for axis in study.axes)}" if study.name in SWEEPS else study.name


def _keys(results: Results) -> dict[Hashable, str]:
    """Return each fit's key, by what the fit is recorded to be."""
    texts = []
    for variant in results.study.variants:
        record = record_of(variant)
        if variant.model.method.fingerprint and results.fits[0].key:  # an edit of a module may change its defaults
            record["model"]["parameters"] = variant.place
        texts.append(json.dumps([record["title"], record["data"], record["model"]]))
    return {(texts[fit.variant], fit.n_splits, fit.split_seed, fit.seed, fit.fold): fit.key for fit in results.fits}


def _can_join(one: Results, other: Results) -> bool:
    ours, theirs = _keys(one), _keys(other)
    is_whole = one.study.analysis == Analysis.DIFFERENCES
    return is_whole and one.release == other.release and all(theirs.get(fit, key) == key for fit, key in ours.items())


def latest(studies: Sequence[Results]) -> list[Results]:
    """Leave out any study that a later one repeats and extends, as by another seed or another method."""

    def is_within(one: Results, other: Results) -> bool:
        is_alike = all(
            getattr(one.study, name) == getattr(other.study, name) for name in ("name", "reference", "measure")
        )
        return is_alike and _can_join(one, other) and _keys(one).keys() <= _keys(other).keys()

    return [one for at, one in enumerate(studies) if not any(is_within(one, other) for other in studies[at + 1 :])]


def table_of(labelled: dict[str, list[Results]]) -> pd.DataFrame:
    """Join families of studies into one table, with a column for any setting that tells two of its studies apart."""
    tables, settings = [], []
    for label, family in labelled.items():
        for results in family:
            tables.append(results.table.assign(study=label) if len(labelled) > 1 else results.table)
            fitted = [settings_fitted(variant) for variant in results.study.variants]
            settings.append(pd.DataFrame([fitted[fit.variant] for fit in results.fits]).map(_comparable))
    table = pd.concat(tables, ignore_index=True)
    identity = ["dataset", "method", "seed", "fold", "n_splits", *CONDITIONS, *table.columns.drop(COLUMNS)]
    alike = pd.concat(settings, ignore_index=True).groupby([table[name] for name in identity], dropna=False)
    differing = [name for name in settings[0] if name not in table and alike[name].nunique(dropna=False).max() > 1]
    table = table.assign(
        **{name: [each for own in settings for each in [_of_study(own[name])] * len(own)] for name in differing}
    )
    return table.drop_duplicates([*identity, TEST_KEY, *differing], keep="last", ignore_index=True)


def _comparable(value: Any) -> Any:
    return (json.dumps(value) if value else ()) if isinstance(value, dict) else value


def _of_study(values: pd.Series) -> Any:
    """Return a setting's value for a whole study, so that its methods which lack the setting stay beside the others."""
    usual = getattr(Settings, str(values.name), ())
    unusual = [value for value in values.unique() if value != usual] or [usual]
    return unusual[0] if len(unusual) == 1 else enumerated(map(str, unusual))


def with_overviews(studies: Sequence[Results]) -> list[Results]:
    """Return what a report shows of a file: each study, and before those of one family, all of them in one table."""
    shown = []
    for label, family in families(latest(studies)).items():
        if len(family) > 1 and len({(each.study.reference, each.study.measure) for each in family}) == 1:
            with suppress(ValueError):  # their fits can't be paired
                shown.append(results_in(table_of({label: family}), reference=family[0].study.reference))
        shown += family
    return shown

"""`summarize`: from a table of fits to changes, findings and ranks."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ucl._formats.names import as_plain
from ucl._parameters import OVERLAP, TRAIN_SIZE
from ucl.experiments.notebook.saving import load_results
from ucl.experiments.results.conditions import Condition, split_by
from ucl.experiments.results.pairing import unfinished_warning
from ucl.experiments.results.records import BY_BLOCK, UNKNOWN_TRAIN_SHARE
from ucl.experiments.results.result_file import read_fits
from ucl.experiments.results.summaries import release_warning
from ucl.experiments.results.summary import Summary, conditions_in, has_variants, summarize_conditions
from ucl.experiments.results.sweeps import sweeps_in, varied_names
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.studies.fit_table import COLUMNS, CONDITIONS, FIRST_COLUMNS, TEST_KEY
from ucl.experiments.studies.protocol import warn_of

_OF_EARLIER_TABLES = {"train_share": UNKNOWN_TRAIN_SHARE, TEST_KEY: "", **dict.fromkeys(BY_BLOCK.values(), "")}
_REMEDY = "Run them with the same arguments"


def summarize(
    results: pd.DataFrame | str | PathLike[str], reference: Any = None, *, by: str | Sequence[str] = "method"
) -> Summary:
    """Set methods against a reference over all datasets and seeds, with corrected p-values and ranks.

    A change is paired: both sides were tested on the same rows. Its t-test allows for the rows that splits share.
    Only the splits that all methods have are used, and fits of other rows or candidates are never paired.

    Parameters
    ----------
    results : DataFrame or path
        A table from `compare`, `sweep` or `ablate`, or several of them joined; or a result file. Fits that
        differ in their candidates, their splits or a column that you add are summarized apart.
    reference : object, default=None
        What the changes are from: a value in the column `by`, or for a file a name such as "sure". None is the first,
        or the one that a file records.
    by : str or list of str, default="method"
        The column whose values are compared. For a sweep, name the parameter; for a grid, both, with a tuple as the
        reference.

    Returns
    -------
    Summary
        The table, the ranks and the critical-difference diagram.

    References
    ----------
    Nadeau and Bengio, "Inference for the Generalization Error", Machine Learning 52, 2003.

    Examples
    --------
    >>> from ucl.experiments import compare, summarize
    >>> table = compare({"SURE": "sure", "PL-KNN": "pl-knn"}, ["iris", "wine"], seeds=2, folds=3)
    >>> summarize(table, reference="PL-KNN").table["splits"].tolist()
    [6, 6, 6, 6]
    """
    if not isinstance(results, pd.DataFrame):
        return _summarize_file(Path(results), reference)
    compared = [by] if isinstance(by, str) else list(by)
    if missing := [column for column in (*FIRST_COLUMNS, *compared) if column not in results]:
        raise ValueError(f"The table has no column {missing[0]!r}. Pass one from compare, sweep or ablate.")
    added = [*(name for name in CONDITIONS if name in results), *results.columns.drop(COLUMNS, errors="ignore")]
    fits = (pd.DataFrame(_OF_EARLIER_TABLES, results.index).assign(**results)).reset_index(drop=True)
    # More draws of one seed start with the same draws, while another number of folds cuts the rows anew.
    fits["n_folds"] = fits["n_splits"].mask(fits["splitting"] == Splitting.DRAWS)
    fits["train_share"] = fits["train_share"].fillna(UNKNOWN_TRAIN_SHARE)
    parting = [column for column in ("dataset", "method", *added, "splitting", "n_folds") if column not in compared]
    if fits.duplicated([*dict.fromkeys(parting), *compared, "seed", "fold"]).any():
        raise ValueError("The table has the same fit twice. Add a column that tells the joined tables apart.")
    values = list(fits[compared].itertuples(index=False, name=None))
    fits["variant"] = pd.Series([each[0] if isinstance(by, str) else each for each in values], dtype=object)
    fits["title"] = [", ".join(map(_title, compared, each)) for each in values]
    conditions = split_by(fits, dict.fromkeys(parting))
    reference = fits["variant"].iloc[0] if reference is None else as_plain(reference)
    _check_pairs(conditions, fits, reference, parting, have_same_rows=not {TRAIN_SIZE.name, OVERLAP.name} & {*compared})
    return summarize_conditions(conditions, reference)


def _summarize_file(path: Path, reference: Any) -> Summary:
    fits = read_fits(path)
    if has_variants(fits):
        warn_of([unfinished_warning(fits), release_warning(fits)])
        return summarize_conditions(*conditions_in(fits, reference))
    found = sweeps_in(fits)
    if len(found) != 1:
        raise ValueError(f"{path.name} has {len(found)} sweeps and no comparison. Read one study with load_results.")
    table, names = load_results(path), varied_names(found[0].fits)
    return summarize(table, reference, by=names[0] if len(names) == 1 else names)


def _title(column: str, value: Any) -> str:
    return str(value) if column == "method" else f"{column} = {value}"


def _check_pairs(
    conditions: list[Condition], fits: pd.DataFrame, reference: Any, parting: list[str], have_same_rows: bool
) -> None:
    """Refuse a table in which something was run on the reference's data, but never on its splits and candidates."""
    of_reference = fits[[variant == reference for variant in fits["variant"]]]
    paired = set()
    for _, _, part in conditions:
        splits = part.groupby(["seed", "fold"])
        if have_same_rows and (splits[TEST_KEY].agg(lambda keys: len(set(keys.dropna()) - {""})) > 1).any():
            raise ValueError(
                f"The fits on {part['dataset'].iloc[0]} were not all tested on the same rows, so they can't be paired. "
                f"{_REMEDY}, or add a column that tells them apart."
            )
        paired |= {
            title for _, split in splits if split.index.isin(of_reference.index).any() for title in split["title"]
        }
    for title, part in fits[fits["dataset"].isin(of_reference["dataset"])].groupby("title", sort=False):
        if title not in paired:
            ours, theirs = part.iloc[0], of_reference[of_reference["dataset"] == part["dataset"].iloc[0]].iloc[0]
            differing = [name for name in (*parting, "seed") if str(ours[name]) != str(theirs[name])] or ["fold"]
            how = ", ".join(f"{name} is {ours[name]} against {theirs[name]}" for name in differing)
            raise ValueError(f"{title} can't be paired with {theirs['title']}, since {how}. {_REMEDY}.")

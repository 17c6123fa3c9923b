"""`save_results` and `load_results`: a notebook's table as the result file that the commands and the pages use."""

from os import PathLike
from pathlib import Path

import pandas as pd

from ucl._formats.files import write_atomically
from ucl.experiments.results.pairing import by_value, unfinished_warning
from ucl.experiments.results.records import SETTING_NAMES, FitRecord, to_table
from ucl.experiments.results.result_file import format_results, in_usual_order, parse_results
from ucl.experiments.results.summaries import release_warning
from ucl.experiments.setup.designs import GRID_SEPARATOR, PARAMETER_SWEEPS
from ucl.experiments.studies.fit_table import COLUMNS, CONDITIONS, notebook_table, records_in
from ucl.experiments.studies.protocol import warn_of


def save_results(table: pd.DataFrame, path: str | PathLike[str]) -> Path:
    """Save a table of fits as a result file, which `ucl report` and the experiment pages open without a refit.

    The file holds scores and settings, and none of the data's rows.

    Parameters
    ----------
    table : DataFrame
        From `compare`, `sweep`, `ablate` or `load_results`; or several of those joined, filtered or with their methods
        renamed. Columns that you have added are not saved.
    path : str or path
        The file to write, such as "study.jsonl". One that is there is replaced.

    Returns
    -------
    Path
        The file.

    References
    ----------
    docs/commands.md describes the format.

    Examples
    --------
    >>> import tempfile
    >>> from ucl.experiments import compare, load_results, save_results
    >>> table = compare({"SURE": "sure", "PL-KNN": "pl-knn"}, "iris", folds=3)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     load_results(save_results(table, f"{folder}/study.jsonl")).equals(table)
    True
    """
    write_atomically(Path(path), format_results(records_in(table)))
    return Path(path)


def load_results(path: str | PathLike[str]) -> pd.DataFrame:
    """Read a result file of a command, a page or `save_results` as a table of fits.

    Parameters
    ----------
    path : str or path
        The file.

    Returns
    -------
    DataFrame of shape (n_fits, n_columns)
        As from `compare` or `sweep`. A file with several studies also gets the column `study` to pick one by, such as
        "compare" or "sweep of rho"; and one for any other setting that tells its fits apart.

    References
    ----------
    docs/commands.md describes the format.

    Examples
    --------
    >>> import tempfile
    >>> from ucl.experiments import load_results, save_results, sweep
    >>> table = sweep("ucl", {"rho": [0.1, 0.2]}, "iris", folds=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     load_results(save_results(table, f"{folder}/rho.jsonl"))["rho"].tolist()
    [0.1, 0.2, 0.1, 0.2]
    """
    records = parse_results(Path(path).read_bytes(), Path(path).name)
    if not records:
        raise ValueError(f"{Path(path).name} has no fits yet. Run its command again.")
    if not all(record.conditions for record in records):  # a command's lines come as its fits happened to finish
        records = sorted(in_usual_order(records), key=lambda record: not _is_reference(record))
    fits, table = to_table(records), notebook_table(records)
    warn_of([unfinished_warning(fits), release_warning(fits)])
    studies = fits["study"].mask(fits["study"].isin(PARAMETER_SWEEPS), fits["study"] + " of " + fits["variant"])
    if studies.nunique() > 1:
        table["study"] = studies
    identity = ["dataset", "method", "seed", "fold", "n_splits", *CONDITIONS, *table.columns.drop(COLUMNS)]
    alike = fits.groupby([table[name] for name in dict.fromkeys(identity)], dropna=False, sort=False)
    differing = [name for name in SETTING_NAMES if name not in table and alike[name].nunique(dropna=False).max() > 1]
    return table.join(fits[differing])


def _is_reference(record: FitRecord) -> bool:
    if record.study not in PARAMETER_SWEEPS:
        return record.reference == (record.variant,)
    return record.reference == by_value(to_table([record]), record.variant.split(GRID_SEPARATOR))["variant"][0]

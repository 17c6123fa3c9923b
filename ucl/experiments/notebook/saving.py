"""`save_results` and `load_results`: a notebook's table as the result file that the commands and the pages use."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ucl._formats.files import write_atomically
from ucl.experiments.conclusions import Conclusion
from ucl.experiments.results.pairing import by_value, unfinished_warning
from ucl.experiments.results.records import SETTING_NAMES, FitRecord, to_table
from ucl.experiments.results.result_file import format_results, in_usual_order, parse_results
from ucl.experiments.results.summaries import release_warning
from ucl.experiments.setup.designs import GRID_SEPARATOR, PARAMETER_SWEEPS
from ucl.experiments.studies.fit_table import COLUMNS, CONDITIONS, notebook_table, records_in
from ucl.experiments.studies.protocol import warn_of
from ucl.experiments.why.explanation import Explanation

_RECORD = "result file"


def _attributes_of(found: Any) -> dict[Any, Any]:
    return getattr(found.classes if isinstance(found, Explanation) else found, "attrs", {})


def keep_record(found: Explanation | pd.DataFrame, record: FitRecord) -> None:
    """Let what `explain` or `importance` returns carry its result file, which says what data and call it is of."""
    _attributes_of(found)[_RECORD] = format_results([record]).decode()


def save_results(results: pd.DataFrame | Explanation, path: str | PathLike[str]) -> Path:
    """Save an experiment's results as a file that `ucl report` and the experiment pages open without a refit.

    The file holds none of the data's rows, so an explanation is saved without its `rows`.

    Parameters
    ----------
    results : DataFrame or Explanation
        What `compare`, `sweep`, `ablate`, `explain`, `importance` or `load_results` returned. Tables of fits may be
        joined or filtered, and their methods renamed. Columns that you have added are not saved.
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
    carried = _attributes_of(results).get(_RECORD)
    write_atomically(Path(path), carried.encode() if carried else format_results(records_in(results)))
    return Path(path)


def load_results(path: str | PathLike[str], study: str | None = None) -> Any:
    """Read a result file of a command, a page or `save_results`.

    Parameters
    ----------
    path : str or path
        The file.
    study : str, default=None
        One of the file's studies, such as "compare", "sweep of rho", "explanation" or "importance". None is all its
        fits, or the explanation or ranking of a file that has no fits.

    Returns
    -------
    DataFrame or Explanation
        As the study's own function returns it. Fits of several studies also get the column `study`, and a column for
        any other setting that tells them apart.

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
    studies: dict[str, list[FitRecord]] = {}
    for record in (everything := parse_results(Path(path).read_bytes(), Path(path).name)):
        studies.setdefault(_study_of(record), []).append(record)
    if not studies:
        raise ValueError(f"{Path(path).name} has no fits yet. Run its command again.")
    if study is not None and study not in studies:
        raise ValueError(f"{Path(path).name} has no study {study!r}. Choose from {', '.join(map(repr, studies))}.")
    records = studies[study] if study else [each for each in everything if not each.conclusion] or everything
    if not records[0].conclusion:
        return _table_of(records)
    found = Conclusion.read(records[0].conclusion).found
    keep_record(found, records[0])
    return found


def _study_of(record: FitRecord) -> str:
    return f"{record.study} of {record.variant}" if record.study in PARAMETER_SWEEPS else record.study


def _table_of(records: list[FitRecord]) -> pd.DataFrame:
    if not all(record.conditions for record in records):  # a command's lines come as its fits happened to finish
        records = sorted(in_usual_order(records), key=lambda record: not _is_reference(record))
    fits, table = to_table(records), notebook_table(records)
    warn_of([unfinished_warning(fits), release_warning(fits)])
    if len(set(studies := list(map(_study_of, records)))) > 1:
        table["study"] = studies
    identity = ["dataset", "method", "seed", "fold", "n_splits", *CONDITIONS, *table.columns.drop(COLUMNS)]
    alike = fits.groupby([table[name] for name in dict.fromkeys(identity)], dropna=False, sort=False)
    differing = [name for name in SETTING_NAMES if name not in table and alike[name].nunique(dropna=False).max() > 1]
    return table.join(fits[differing])


def _is_reference(record: FitRecord) -> bool:
    if record.study not in PARAMETER_SWEEPS:
        return record.reference == (record.variant,)
    return record.reference == by_value(to_table([record]), record.variant.split(GRID_SEPARATOR))["variant"][0]

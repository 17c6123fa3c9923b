"""What a notebook does with results: it saves them, loads them, and summarizes them."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ucl._formats.files import write_atomically
from ucl.experiments.analyses import asking, finding_of
from ucl.experiments.attributing import Explanation, explanation_in
from ucl.experiments.comparing import differences
from ucl.experiments.finding import Finding
from ucl.experiments.fit_table import families, latest, results_in, studies_of, table_of
from ucl.experiments.protocol import warn_of
from ucl.experiments.result_file import format_results, read_results
from ucl.experiments.results import Results, warnings_on
from ucl.experiments.study import Analysis, is_check
from ucl.experiments.summary import Summary, summary_of

_FILE = "result file"


def _attributes_of(found: Any) -> dict[Any, Any]:
    return getattr(found.classes if isinstance(found, Explanation) else found, "attrs", {})


def concluded(finding: Finding) -> Any:
    """Return what `explain` or `importance` does. It carries its result file, which says what it is of."""
    is_explanation = finding.results.study.analysis == Analysis.ATTRIBUTION
    found = explanation_in(finding.results.conclusion) if is_explanation else finding.table.copy()
    _attributes_of(found)[_FILE] = format_results([finding.results]).decode()
    return found


def carried_by(found: Any) -> Results | None:
    """Return the study that `concluded` left with its result."""
    content = _attributes_of(found).get(_FILE)
    return read_results(content.encode(), "The result")[0] if content else None


def save_results(results: Any, path: str | PathLike[str]) -> Path:
    """Save an experiment's results as a file that `ucl report` and the experiment pages open without a refit.

    The file holds none of the data's rows, so an explanation is saved without its `rows`.

    Parameters
    ----------
    results : DataFrame, Explanation, Results or Finding
        What any function of this module returned. Tables of fits may be joined or filtered, and their methods renamed.
        Columns that you have added are not saved.
    path : str or path
        The file to write, such as "study.jsonl". One that is there is replaced.

    Returns
    -------
    Path
        The file.

    References
    ----------
    docs/reference/result-file.md describes the format.

    Examples
    --------
    >>> import tempfile
    >>> from ucl.experiments import compare, load_results, save_results
    >>> table = compare({"SURE": "sure", "PL-KNN": "pl-knn"}, "iris", folds=3)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     load_results(save_results(table, f"{folder}/study.jsonl")).equals(table)
    True
    """
    found = results.finding if isinstance(results, Summary) else results
    whole = found.results if isinstance(found, Finding) else found if isinstance(found, Results) else carried_by(found)
    write_atomically(Path(path), format_results([whole] if whole else studies_of(results)))
    return Path(path)


def load_results(path: str | PathLike[str], study: str | None = None) -> Any:
    """Read a result file of a command, a page or `save_results`.

    Parameters
    ----------
    path : str or path
        The file.
    study : str, default=None
        One of the file's studies, such as "compare", "sweep of rho", "explanation" or "importance". None is all its
        comparisons and sweeps, or the explanation or ranking of a file that has neither.

    Returns
    -------
    DataFrame or Explanation
        As the study's own function returns it. Fits of several studies also get the column `study`, and a column for
        any other setting that tells them apart.

    References
    ----------
    docs/reference/result-file.md describes the format.

    Examples
    --------
    >>> import tempfile
    >>> from ucl.experiments import load_results, save_results, sweep
    >>> table = sweep("ucl", {"rho": [0.1, 0.2]}, "iris", folds=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     load_results(save_results(table, f"{folder}/rho.jsonl"))["rho"].tolist()
    [0.1, 0.2, 0.1, 0.2]
    """
    labelled = _families_in(Path(path))
    if study is not None and study not in labelled:
        raise ValueError(f"{Path(path).name} has no study {study!r}. Choose from {', '.join(map(repr, labelled))}.")
    chosen = {study: labelled[study]} if study else _main(labelled) or labelled
    if (first := next(iter(chosen.values()))[0]).conclusion:
        return concluded(finding_of(first))
    warn_of(warning for family in chosen.values() for results in family for warning in warnings_on(results))
    return table_of(chosen)


def _families_in(path: Path) -> dict[str, list[Results]]:
    return families(latest(read_results(path.read_bytes(), path.name)))


def _main(labelled: dict[str, list[Results]]) -> dict[str, list[Results]]:
    """Leave out the studies that explain, rank or check."""
    return {
        label: family for label, family in labelled.items() if not (family[0].conclusion or is_check(family[0].study))
    }


def summarize(
    results: pd.DataFrame | str | PathLike[str],
    reference: Any = None,
    *,
    by: str | Sequence[str] = "method",
    metric: str = "",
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
        or the one that a file or a sweep records.
    by : str or list of str, default="method"
        The column whose values are compared. For a sweep it may be the parameter; for a grid, both, with a tuple as
        the reference.
    metric : str, default=""
        A column to judge by, such as "tail_accuracy". By default it is "accuracy", or "covering" without true labels.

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
    columns = [by] if isinstance(by, str) else list(by)
    if isinstance(results, pd.DataFrame):
        whole = results_in(results, columns, reference)
    else:
        whole = _comparison_in(Path(results), columns, reference)
    return summary_of(differences(asking(whole, measure=metric)))


def _comparison_in(path: Path, by: list[str], reference: Any) -> Results:
    """Return a file's comparison, or its only sweep."""
    labelled = _main(_families_in(path))
    comparisons = [label for label, family in labelled.items() if not family[0].study.axes]
    if not comparisons and len({label.partition(" (")[0] for label in labelled}) != 1:
        raise ValueError(f"{path.name} has {len(labelled)} sweeps and no comparison. Read one with load_results.")

    def preference(label: str) -> tuple[bool, bool]:
        names = {
            name
            for each in labelled[label]
            for variant in each.study.variants
            for name in (variant.name, variant.title)
        }
        return reference in names, label == "compare"

    family = labelled[label := max(comparisons or labelled, key=preference)]
    warn_of(warning for each in family for warning in warnings_on(each))
    if len(family) == 1 and reference is None and by == ["method"]:
        return family[0]
    return results_in(table_of({label: family}), by, reference)

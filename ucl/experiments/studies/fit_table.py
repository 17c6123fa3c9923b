"""The table of fits that a notebook gets. It says enough of each fit to pair only like with like, and to be saved."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ucl._formats.names import as_plain
from ucl._runtime.cache import digest
from ucl.datasets.record import content_key
from ucl.experiments.results.pairing import varied_values
from ucl.experiments.results.records import BY_BLOCK, FitRecord, to_table
from ucl.experiments.results.result_file import from_line, place_of, to_line, without_defaults
from ucl.experiments.setup.axes import has_usual_candidates
from ucl.experiments.setup.describing import describe_setting
from ucl.experiments.setup.designs import GRID_SEPARATOR, PARAMETER_SWEEPS
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS
from ucl.experiments.setup.user_code import NAME_SEPARATOR
from ucl.experiments.studies.tasks import Task
from ucl.experiments.trials.trial import Trial

_MEASURES = ["accuracy", "covering", "disambiguation", "uncertain", "purity", "prototypes", "features", "seconds"]
FIRST_COLUMNS = ["dataset", "method", "seed", "fold", *_MEASURES, "splitting", "n_splits", "error"]
"""Those that the tables of every release have."""
CONDITIONS = [*CANDIDATE_SETTINGS, "train_size"]
TEST_KEY = "test_key"
_SETUP = "setup"
"""The column that holds, as JSON, the fields of a result file's line that have no column of their own."""
COLUMNS = [
    *FIRST_COLUMNS,
    "effective_parameters",
    "fitted_ridge",
    *CONDITIONS,
    "train_share",
    TEST_KEY,
    *BY_BLOCK.values(),
    _SETUP,
]
_AS_IN_THE_FILE = [name for name in COLUMNS if name not in ("method", *CONDITIONS, TEST_KEY, _SETUP)]


def with_conditions(records: Sequence[FitRecord], tasks: Sequence[Task]) -> list[FitRecord]:
    """Give each fit the settings that acted on it, and a key that is equal for fits with the same test rows."""
    data_keys = {content_key(task.source): task.source for task in tasks}
    of_data = {key: digest(data.X, data.y, data.candidates)[:8] for key, data in data_keys.items()}
    completed, splits = [], {}
    for record, task in zip(records, tasks, strict=True):
        settings, key = task.run.settings, content_key(task.source)
        if (place := (key, settings.seed, settings.train_size)) not in splits:
            splits[place] = Trial(task.source, settings).folds
        train, test = splits[place][task.fold]
        made = {name: getattr(record.settings, name) for name in CANDIDATE_SETTINGS}
        made["r"] = min(settings.r, len(task.source.class_names) - 1)
        if not has_usual_candidates(settings, task.source):
            made = {"candidate_maker": made["candidate_maker"] if task.source.candidates is None else ""}
        size = len(train) if task.splitting is Splitting.DRAWS else 0
        conditions = made | {"train_size": size, TEST_KEY: f"{of_data[key]}-{digest(test)[:8]}"}
        completed.append(replace(record, conditions=tuple(conditions.items())))
    return completed


def notebook_table(records: Sequence[FitRecord]) -> pd.DataFrame:
    """Return `COLUMNS`, and a column for each parameter that was swept."""
    fits = to_table(records)
    conditions = pd.DataFrame(list(map(_conditions_of, records)), columns=[*CONDITIONS, TEST_KEY])
    table = fits.assign(
        **{str(name): values for name, values in conditions.astype({"epsilon": float}).items()},
        **{"method": list(map(_method_title, records)), _SETUP: list(map(_setup_of, records))},
    )
    sweeps = fits.loc[fits["study"].isin(PARAMETER_SWEEPS), "variant"].unique()
    swept = dict.fromkeys(name for variant in sweeps for name in variant.split(GRID_SEPARATOR))
    return table[COLUMNS].assign(**{name: varied_values(fits, name) for name in swept})


def _conditions_of(record: FitRecord) -> dict[str, Any]:
    return dict(record.conditions) or {name: getattr(record.settings, name) for name in CONDITIONS} | {TEST_KEY: ""}


def _method_title(record: FitRecord) -> str:
    """A command's sweep has its parameters as its title."""
    if record.study not in PARAMETER_SWEEPS or record.title != record.variant:
        return record.title
    return describe_setting("method", record.settings.method)


def _setup_of(record: FitRecord) -> str:
    line = {name: value for name, value in to_line(record).items() if name not in _AS_IN_THE_FILE}
    return json.dumps(without_defaults(line), ensure_ascii=False, default=as_plain)


def records_in(table: Any) -> list[FitRecord]:
    """Return the fits of a notebook's table, which may have been filtered, joined to others, or its methods renamed."""
    if not (isinstance(table, pd.DataFrame) and set(COLUMNS) <= set(table.columns) and table[_SETUP].notna().all()):
        raise ValueError(
            "This is not a table of fits. Pass one from compare, sweep, ablate or load_results, with all its columns."
        )
    if table.empty:
        raise ValueError("The table has no rows. Check how it was filtered.")
    texts = dict.fromkeys(["error", *BY_BLOCK.values()], "")
    records = list(map(_record_of, table.astype(dict.fromkeys(texts, object)).fillna(texts).to_dict("records")))
    if len(set(map(place_of, records))) < len(records):
        raise ValueError("The table has the same fit twice. Give the joined tables different names under “method”.")
    return records


def _record_of(row: dict[Any, Any]) -> FitRecord:
    record = from_line(json.loads(row[_SETUP]) | {name: row[name] for name in _AS_IN_THE_FILE})
    if record is None:
        raise ValueError(f"A row of {row['method']} has a value of the wrong kind. Pass the table as it was made.")
    if (title := str(row["method"])) == _method_title(record):
        return record
    if record.study not in PARAMETER_SWEEPS:
        return replace(record, title=title, variant=title)
    is_users = str(record.settings.method).startswith(NAME_SEPARATOR)
    method = NAME_SEPARATOR + title if is_users else record.settings.method
    return replace(record, title=title, settings=record.settings.with_changes(method=method))

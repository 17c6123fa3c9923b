"""The table of fits that a notebook gets. It says enough of each fit for `summarize` to pair only like with like."""

from collections.abc import Sequence

import pandas as pd

from ucl._runtime.cache import digest
from ucl.datasets.record import content_key
from ucl.experiments.results.records import BY_BLOCK
from ucl.experiments.setup.axes import has_usual_candidates
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS
from ucl.experiments.studies.tasks import Task
from ucl.experiments.trials.trial import Trial

_MEASURES = ["accuracy", "covering", "disambiguation", "uncertain", "purity", "prototypes", "features", "seconds"]
FIRST_COLUMNS = ["dataset", "method", "seed", "fold", *_MEASURES, "splitting", "n_splits", "error"]
"""Those that the tables of every release have."""
CONDITIONS = [*CANDIDATE_SETTINGS, "train_size"]
TEST_KEY = "test_key"
COLUMNS = [
    *FIRST_COLUMNS,
    "effective_parameters",
    "fitted_ridge",
    *CONDITIONS,
    "train_share",
    TEST_KEY,
    *BY_BLOCK.values(),
]


def with_conditions(fits: pd.DataFrame, tasks: Sequence[Task]) -> pd.DataFrame:
    """Give each fit the settings that acted on it, and a key that is equal for fits with the same test rows."""
    data_keys = {content_key(task.source): task.source for task in tasks}
    of_data = {key: digest(data.X, data.y, data.candidates)[:8] for key, data in data_keys.items()}
    rows, splits = [], {}
    for task in tasks:
        settings, key = task.run.settings, content_key(task.source)
        if (place := (key, settings.seed, settings.train_size)) not in splits:
            splits[place] = Trial(task.source, settings).folds
        train, test = splits[place][task.fold]
        made = {name: getattr(settings.by_name(), name) for name in CANDIDATE_SETTINGS}
        made["r"] = min(settings.r, len(task.source.class_names) - 1)
        if not has_usual_candidates(settings, task.source):
            made = {"candidate_maker": made["candidate_maker"] if task.source.candidates is None else ""}
        size = len(train) if task.splitting is Splitting.DRAWS else 0
        rows.append(made | {"train_size": size, TEST_KEY: f"{of_data[key]}-{digest(test)[:8]}"})
    conditions = pd.DataFrame(rows, columns=[*CONDITIONS, TEST_KEY]).astype({"epsilon": float})
    return fits.assign(**{str(name): values for name, values in conditions.items()})

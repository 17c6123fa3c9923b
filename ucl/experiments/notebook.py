"""The experiments as functions, for a notebook or a script."""

import inspect
import uuid
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from typing import Any

import pandas as pd
from sklearn.exceptions import FitFailedWarning
from tqdm import tqdm

from ucl._parameters import AMBIGUOUS_SHARE, FALSE_CANDIDATES, N_FOLDS, PREPROCESSING
from ucl.datasets.record import Dataset
from ucl.experiments.results import summaries
from ucl.experiments.results.records import to_table
from ucl.experiments.setup.methods import METHODS, Method
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.sources import checked_copy, open_source, with_distinct_names
from ucl.experiments.setup.user_code import user_method
from ucl.experiments.studies import designs
from ucl.experiments.studies.tasks import Task, plan_tasks
from ucl.experiments.studies.workers import measure_all
from ucl.experiments.trials.metrics import METRICS
from ucl.models.foreign import is_estimator

Source = str | PathLike[str] | Dataset


def compare(
    methods: Mapping[str, Any],
    datasets: Source | Iterable[Source],
    *,
    seeds: int | Iterable[int] = 1,
    folds: int = N_FOLDS.default,
    preprocessing: str = PREPROCESSING.default,
    p: float = AMBIGUOUS_SHARE.default,
    r: int = FALSE_CANDIDATES.default,
    epsilon: float | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Cross-validate estimators on the same folds, candidates and preprocessing.

    Parameters
    ----------
    methods : dict of str to estimator or str
        Each method under its name for the table: an estimator, or the name of a built-in one such as "pl-knn". An
        estimator needs only ``fit(X, candidates)``, for a boolean matrix of shape (n_samples, n_classes), and a
        ``predict(X)`` that gives column numbers or a score for each class. Each fit gets a copy of it.
    datasets : str, path, Dataset or list of those
        Built-in names, files, or your own records.
    seeds : int or list of int, default=1
        How many seeds to repeat it for, or which. A seed draws the candidates and the folds, and becomes every
        `random_state` that you left at None or at its default.
    folds : int, default=10
        The number of folds, unless a dataset brings its own.
    preprocessing : {"auto", "none", "standardize", "unit"}, default="auto"
        Fitted on each fold's training rows. "unit" standardizes and then gives each row unit length; "auto" is that
        from 8 features up, and "standardize" below.
    p : float, default=1.0
        For data without candidates, the share of rows that get false ones.
    r : int, default=1
        How many false candidates each of those gets, if there are that many other classes.
    epsilon : float, default=None
        If given, each gets one, which with this probability is its class's fixed partner.
    n_jobs : int, default=None
        The processes to use: None for this one alone, −1 for one on each core.

    Returns
    -------
    DataFrame of shape (n_fits, 13)
        A row for each fit: its `dataset`, `method`, `seed` and `fold`; held-out `accuracy` and `covering` rate; for
        UCL, `disambiguation`, `uncertain`, `purity` and `prototypes`; `features`, `seconds` and `error`. A figure
        that does not apply is NaN. A failed fit has its cause under `error`, and is warned of.

    Raises
    ------
    ValueError
        If an argument can't be used, or every fit fails.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, for the protocol.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> from ucl import UCL
    >>> from ucl.experiments import compare
    >>> table = compare({"UCL": UCL(), "ridge": Ridge()}, ["iris"], seeds=2, folds=3)
    >>> len(table), table.groupby("method")["accuracy"].mean().idxmax()
    (12, 'UCL')
    """
    if not isinstance(methods, Mapping) or not methods:
        raise ValueError('methods must be a dict of names and estimators, such as {"UCL": UCL()}.')
    if not isinstance(folds, Integral) or folds < 2:
        raise ValueError(f"folds must be a whole number of at least 2; got {folds!r}.")
    if epsilon is not None and r != 1:
        raise ValueError("epsilon gives each row one false candidate. Leave r out.")
    chosen = [_as_method(name, method) for name, method in methods.items()]
    settings = Settings(
        subsample=False, n_folds=folds, preprocessing=PREPROCESSING.checked(preprocessing), p=p, r=r, epsilon=epsilon
    )
    sources = [datasets] if isinstance(datasets, str | PathLike | Dataset) else list(datasets)

    tasks = []
    for seed in _as_seeds(seeds):
        for data in with_distinct_names(_open(source, seed) for source in sources):
            runs = designs.comparison(settings.with_changes(dataset=data.name, seed=seed), chosen)
            named = [replace(run, variant=str(name), title=str(name)) for run, name in zip(runs, methods, strict=True)]
            tasks += plan_tasks(named, data)
    fits = _run(tasks, n_jobs)
    return fits.assign(method=fits["variant"])[["dataset", "method", "seed", "fold", *METRICS, "error"]]


def _as_method(name: str, method: Any) -> str | Method:
    if isinstance(method, str):
        if method.lower() not in METHODS:
            raise ValueError(f"No method is called {method!r}. Choose from {', '.join(METHODS)}, or pass an estimator.")
        return method.lower()
    if not is_estimator(method):
        raise ValueError(
            f"{name!r} is not an estimator, since it lacks fit or predict. Pass a rule as UCL(partition=rule)."
        )
    estimator = method() if inspect.isclass(method) else method
    # A notebook may redefine a class under the same name, so no two calls share a fingerprint.
    return user_method(estimator, str(name), str(name), fingerprint=uuid.uuid4().hex)


def _as_seeds(seeds: int | Iterable[int]) -> list[int]:
    chosen = list(dict.fromkeys(seeds)) if isinstance(seeds, Iterable) else list(range(seeds))
    if not chosen or not all(isinstance(seed, Integral) and seed >= 0 for seed in chosen):
        raise ValueError(f"seeds must be a count of at least 1, or a list of whole numbers from 0 up; got {seeds!r}.")
    return [int(seed) for seed in chosen]


def _open(source: Source, seed: int) -> Dataset:
    if isinstance(source, Dataset):
        return checked_copy(source)
    if not isinstance(source, str | PathLike):
        raise ValueError(
            f"A dataset must be a name, a path or a Dataset; got {type(source).__name__}. "
            "Wrap arrays in ucl.datasets.Dataset(name=…, X=…, candidates=…, class_names=…)."
        )
    return open_source(source, seed)


def _run(tasks: Sequence[Task], n_jobs: int | None) -> pd.DataFrame:
    if not tasks:
        raise ValueError("There is nothing to run. Give at least one dataset.")
    measured = dict(tqdm(measure_all(tasks, n_jobs or 1), total=len(tasks), unit="fit", delay=3, leave=False))
    fits = to_table(task.record(measured[position]) for position, task in enumerate(tasks))
    failures = "\n".join(summaries.failures(fits))
    if (fits["error"] != "").all():
        raise ValueError(f"Every fit failed.\n{failures}")
    if failures:
        warnings.warn(failures, FitFailedWarning, stacklevel=3)
    return fits

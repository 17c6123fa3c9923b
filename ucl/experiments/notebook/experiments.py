"""`compare`, `sweep` and `ablate`: the experiments that give a table of fits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ucl._formats.names import as_plain
from ucl._parameters import EPSILON, MODEL_PARAMETERS
from ucl.datasets.record import Dataset
from ucl.experiments.setup import designs
from ucl.experiments.setup.axes import check_sweep, in_full
from ucl.experiments.setup.designs import Run, Study
from ucl.experiments.setup.known_methods import PAPERS_METHOD
from ucl.experiments.setup.methods import can_be_ablated, title_of
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.protocol import (
    Protocol,
    Source,
    as_distinct_strategies,
    as_method,
    name_of_method,
    tuning_for,
    warn_of,
)
from ucl.stages.strategies import PAPERS_STRATEGY, Rule, Strategy


def compare(
    methods: Mapping[str, Any],
    datasets: Source | Iterable[Source],
    *,
    seeds: int | Iterable[int] = Protocol.seeds,
    folds: int = Protocol.folds,
    train_size: int | None = None,
    preprocessing: str = Protocol.preprocessing,
    p: float = Protocol.p,
    r: int | None = None,
    epsilon: float | None = None,
    look_alike: bool = Protocol.look_alike,
    noise: float = Protocol.noise,
    overlap: float = Protocol.overlap,
    tune: bool | Mapping[str, Mapping[str, Sequence[Any]]] = False,
    n_jobs: int | None = None,
    own_ridge: bool = Protocol.own_ridge,
    make_candidates: Callable[..., Any] | None = None,
) -> pd.DataFrame:
    """Cross-validate estimators on the same folds, candidates and preprocessing.

    Parameters
    ----------
    methods : dict of str to estimator or str
        Each method under its name for the table: an estimator, or the name of a built-in one such as "pl-knn". An
        estimator needs only ``fit(X, candidates)``, for a boolean matrix of shape (n_samples, n_classes), and a
        ``predict(X)`` that gives column numbers or a score for each class. Each fit gets a copy of it.
    datasets : str, path, DataFrame, Dataset or list of those
        Built-in names, files, or your own data.
    seeds : int or list of int, default=1
        How many seeds to repeat it for, or which. A seed draws the candidates and the folds, and becomes every
        `random_state` that you left at None or at its default.
    folds : int, default=10
        The number of folds, unless a dataset brings its own; or of draws, where training sets are drawn.
    train_size : int, default=None
        If given, each fit trains on this many rows, drawn by the seed, and is tested on all the others. That tells
        settings apart better than folds do. A generated dataset then gets at least 2,000 more. Fashion is always drawn.
    preprocessing : {"auto", "none", "standardize", "unit"}, default="auto"
        Fitted on each fold's training rows. "unit" standardizes and then gives each row unit length; "auto" is that
        from 8 features up, and "standardize" below.
    p : float, default=1.0
        For data without candidates, the share of rows that get false ones.
    r : int, default=None
        How many false candidates each of those gets, if there are that many other classes. None is 4 for Fashion, and
        1 for all other data.
    epsilon : float, default=None
        If given, each gets one, which with this probability is its class's fixed partner.
    look_alike : bool, default=False
        Whether false candidates are the wrong classes that a row most resembles.
    noise : float, default=0.0
        η, the share of rows whose made candidates lack the true label.
    overlap : float, default=0.3
        How far the classes of a generated dataset run into each other.
    tune : bool or dict of str to dict, default=False
        Choose arguments within each fold, by the three-fold covering rate of its training rows. True tries the usual
        values for every method; ``{"mine": {"ridge": [0.1, 1]}}`` tries those for the methods that it names.
    n_jobs : int, default=None
        The processes to use: None for this one alone, −1 for one on each core.
    own_ridge : bool, default=False
        Let every method that has a ridge choose it from its training rows, without true labels.
    make_candidates : callable, default=None
        Your own way to make candidates, in place of p, r, epsilon, look_alike and noise: ``f(X, y)`` returns a boolean
        matrix of shape (n_samples, n_classes). It is also given ``seed`` or ``n_classes`` if it has such a parameter
        without a default.

    Returns
    -------
    DataFrame of shape (n_fits, 29)
        A row for each fit: its `dataset`, `method`, `seed` and `fold`; held-out `accuracy` and `covering` rate; for
        UCL, `disambiguation`, `uncertain`, `purity` and `prototypes`; `features` and `seconds`; `error`; and the
        classifier's `effective_parameters` and `fitted_ridge`. The other columns say how candidates were made and rows
        were split, which `summarize`, `save_results` and `ucl.plot` need. A figure that does not apply is NaN. A
        failed fit has its cause under `error`, and is warned of. So is an argument for making candidates, on data
        that has its own.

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
    grids = tune if isinstance(tune, Mapping) else {}
    if unknown := set(grids) - set(methods):
        raise ValueError(f"tune names {unknown.pop()!r}, which is not among the methods. Use their names.")
    chosen = {name: as_method(name, method) for name, method in methods.items()}

    def design(settings: Settings, data: Dataset) -> list[Run]:
        runs = []
        for name, method in chosen.items():
            untuned = settings.with_changes(method=method)
            tuning = tuple((argument, tuple(values)) for argument, values in grids.get(name, {}).items())
            if tune is True:
                tuning = tuning_for(methods[name], untuned, data)
            runs.append(Run(Study.COMPARE, str(name), str(name), untuned.with_changes(tuning=tuning), timed=True))
        return [replace(run, reference=(runs[0].variant,)) for run in runs]

    protocol = Protocol(
        seeds=seeds, folds=folds, train_size=train_size, preprocessing=preprocessing, n_jobs=n_jobs,
        p=p, r=r, epsilon=epsilon, look_alike=look_alike, noise=noise, overlap=overlap,
        own_ridge=own_ridge, make_candidates=make_candidates,
    )  # fmt: skip
    return protocol.run(datasets, design, "compare", methods, tune=tune)


def sweep(
    method: Any, values: Mapping[str, Iterable[Any]], datasets: Source | Iterable[Source], **protocol: Any
) -> pd.DataFrame:
    """Try a method at every combination of some values, on the same rows.

    Parameters
    ----------
    method : estimator or str
        As one of `compare`'s methods.
    values : dict of str to list
        The values to try for each of the estimator's arguments, or for p, r, epsilon, noise or train_size. Write
        ``model__p`` for an argument that has one of those names. A part's argument, such as the classifier's ridge or a
        rule's own parameter, goes by its own name where that is unambiguous.
    datasets : str, path, DataFrame, Dataset or list of those
        Built-in names, files, or your own data.
    **protocol : dict
        Any of `compare`'s keyword arguments but `tune`.

    Returns
    -------
    DataFrame of shape (n_fits, n_columns)
        As from `compare`, with a column for each name in `values`, which holds a rule or an estimator by its name.
        Values that would put τl above τh are left out, with a warning.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Figure 2.

    Examples
    --------
    >>> from ucl import UCL
    >>> from ucl.experiments import summarize, sweep
    >>> table = sweep(UCL(), {"rho": [0.02, 0.2]}, "fashion", folds=3)
    >>> bool(summarize(table, by="rho", reference=0.2).table["change"][0] < -0.02)
    True
    """
    if not isinstance(values, Mapping) or not values:
        raise ValueError('values must be a dict of names and lists, such as {"rho": [0.1, 0.2]}.')
    if wrong := [name for name, tried in values.items() if isinstance(tried, str) or not isinstance(tried, Iterable)]:
        raise ValueError(f"The values of {wrong[0]} must be a list. Write [{values[wrong[0]]!r}] for just one.")
    chosen, grid = as_method(name_of_method(method), method), {name: list(tried) for name, tried in values.items()}
    for name, tried in grid.items():
        if len({as_plain(each) for each in tried}) < len(
            {id(each) if callable(each) else as_plain(each) for each in tried}
        ):
            raise ValueError(
                f"Two values of {name} have the same name. Name them apart, or wrap each rule in a Strategy."
            )
    sentences, full_names = [], {}

    def design(settings: Settings, data: Dataset) -> list[Run]:
        settings = settings.with_changes(method=chosen)
        full_names.update({name: in_full(settings, name) for name in grid})
        tried = {full_names[name]: each for name, each in grid.items()}
        check_sweep(settings, tried, data)
        sentences.append(designs.left_out(settings, tried, data))
        return [replace(run, title=title_of(settings)) for run in designs.sweep(settings, tried, data)]

    usual: dict[str, Any] = {"r": 1} if EPSILON.name in grid else {}  # ε goes with one false candidate
    fits = Protocol.of(usual | protocol).run(datasets, design, "sweep", method, grid)
    warn_of(sentences)
    return fits.rename(columns={full: name for name, full in full_names.items()})


def ablate(
    datasets: Source | Iterable[Source],
    strategies: Iterable[str | Strategy | Rule] | None = None,
    *,
    method: str = PAPERS_METHOD.name,
    parameters: Mapping[str, Any] | None = None,
    equal_prototypes: bool = False,
    **protocol: Any,
) -> pd.DataFrame:
    """Try partition strategies on the same rows, beside the classifier on the plain features.

    Parameters
    ----------
    datasets : str, path, DataFrame, Dataset or list of those
        Built-in names, files, or your own data.
    strategies : list of str, Strategy or callable, default=None
        Names from `ucl.stages.STRATEGIES`, or your own rules. None is all the built-in ones, with the oracle where
        there are true labels. P/U/N is always run, and comes first.
    method : {"ucl", "ucl-plus", "ucl-knn", "ucl-svm", "jury"}, default="ucl"
        The method whose partition is replaced. Jury is run as UCL's classifier, and alone without each of its ideas.
    parameters : dict, default=None
        Values for any of n_neighbors, sigma, beta, tau_high, tau_low, alpha, rho and ridge.
    equal_prototypes : bool, default=False
        Give every strategy as many prototypes for each class as P/U/N has in that fit.
    **protocol : dict
        Any of `compare`'s keyword arguments but `tune`.

    Returns
    -------
    DataFrame of shape (n_fits, 29)
        As from `compare`, with each strategy's title as its `method`.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Figure 3.

    Examples
    --------
    >>> from ucl.experiments import ablate
    >>> table = ablate("fashion", ["shuffled"], folds=2)
    >>> table.groupby("method")["accuracy"].mean().idxmin()
    'Shuffled (control)'
    """
    if not can_be_ablated(method):
        raise ValueError(f"method must be one that partitions, such as 'ucl' or 'ucl-plus', or 'jury'; got {method!r}.")
    if unknown := set(parameters or {}) - set(MODEL_PARAMETERS):
        raise ValueError(f"parameters has {unknown.pop()!r}. Choose from {', '.join(MODEL_PARAMETERS)}.")
    strategies = None if strategies is None else list(strategies)
    chosen = None if strategies is None else as_distinct_strategies([PAPERS_STRATEGY, *strategies])

    def design(settings: Settings, data: Dataset) -> list[Run]:
        settings = settings.with_changes(method=method, equal_prototypes=equal_prototypes, **parameters or {})
        return designs.ablation(settings, chosen or designs.ablation_strategies(data.y is not None))

    given = {"strategies": strategies, "parameters": parameters, "equal_prototypes": equal_prototypes}
    unusual_method = "" if method == PAPERS_METHOD.name else method
    return Protocol.of(protocol).run(datasets, design, "ablate", method=unusual_method, **given)

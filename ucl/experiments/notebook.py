"""A notebook's experiments. Each builds a study from its arguments, runs it, and returns its fits or its conclusion."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import pandas as pd

from ucl._formats.names import as_plain
from ucl._parameters import EPSILON, FLIP, MODEL_PARAMETERS, SELECT_BY
from ucl._runtime.environment import caching
from ucl.experiments import designs, sweeping
from ucl.experiments.attributing import Explanation, attribution
from ucl.experiments.bridge import explanation
from ucl.experiments.protocol import Protocol, Source, as_code, as_list, warn_of
from ucl.experiments.ranking import FEWEST_FITS, ranges_of, ranking, spread
from ucl.experiments.results import Results
from ucl.experiments.saving import concluded
from ucl.stages.strategies import STRATEGIES, Rule, Strategy, as_strategy
from ucl.trials.methods import PAPERS_METHOD
from ucl.trials.settings import Settings, can_be_ablated, with_stages
from ucl.trials.tuning import tuned
from ucl.trials.user_code import as_partition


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
    tune: bool | Mapping[str, bool | Mapping[str, Sequence[Any]]] = False,
    n_jobs: int | None = None,
    own_ridge: bool = Protocol.own_ridge,
    make_candidates: Callable[..., Any] | None = None,
    q: float | None = None,
    imbalance: float = Protocol.imbalance,
    select_by: str = SELECT_BY.default,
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
        How many seeds to repeat it for, or which. A seed makes the candidates, shuffles the folds, and becomes every
        `random_state` that you left at None or at its default. Where training sets are drawn, all seeds share the
        draws, and two seeds give much narrower intervals than one.
    folds : int, default=10
        The number of folds, unless a dataset brings its own; or of draws, where training sets are drawn.
    train_size : int, default=None
        If given, each fit trains on this many rows, drawn at random, and is tested on all the others. That tells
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
        Choose arguments within each fold, by three folds of its training rows. True settles each method's parameters
        one after another, among their usual values: the ridge, a rule's own parameters, and the method's main ones.
        ``{"UCL": True, "mine": {"depth": [2, 4]}}`` tunes the methods that it names, over every combination given.
    n_jobs : int, default=None
        The processes to use: None for this one alone, −1 for one on each core.
    own_ridge : bool, default=False
        Let every method that has a ridge choose it from its training rows, without true labels.
    make_candidates : callable, default=None
        Your own way to make candidates, in place of p, r, epsilon, q, look_alike and noise: ``f(X, y)`` returns a
        boolean matrix of shape (n_samples, n_classes). It is also given ``seed`` or ``n_classes`` if it has such a
        parameter without a default.
    q : float, default=None
        If given, each wrong class is a candidate with this probability, in place of r.
    imbalance : float, default=1.0
        Thins each fit's training rows into a long tail, as `ucl.datasets.make_long_tail` does. The test rows stay.
    select_by : {"covering", "approximated", "oracle"}, default="covering"
        How tuning judges a setting: by the share of predictions that are candidates; by the predicted class's share
        of its candidates' probability; or by true labels, which marks the results as an oracle's.

    Returns
    -------
    DataFrame of shape (n_fits, 36)
        A row for each fit: its `dataset`, `method`, `seed` and `fold`; held-out `accuracy` and `covering` rate;
        `head_accuracy`, `middle_accuracy` and `tail_accuracy`, on each third of the classes by size; `disambiguation`
        accuracy on the training rows; for UCL, `uncertain`, `purity` and `prototypes`; `features` and `seconds`;
        what tuning has `chosen`, as a dict, and its `select_by`; `error`; and the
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
    if select_by != SELECT_BY.default and not tune:
        raise ValueError("select_by says how tuning judges a setting. Add tune=True, or leave it out.")
    grids = tune if isinstance(tune, Mapping) else dict.fromkeys(methods, bool(tune))
    if unknown := set(grids) - set(methods):
        raise ValueError(f"tune names {unknown.pop()!r}, which is not among the methods. Use their names.")
    protocol = Protocol(
        seeds=seeds, folds=folds, train_size=train_size, preprocessing=preprocessing, n_jobs=n_jobs,
        p=p, r=r, epsilon=epsilon, look_alike=look_alike, noise=noise, overlap=overlap,
        own_ridge=own_ridge, make_candidates=make_candidates, q=q, imbalance=imbalance,
    )  # fmt: skip
    models = {}
    for name, method in methods.items():
        model, grid = replace(protocol.model(method), select_by=SELECT_BY.checked(select_by)), grids.get(name) or {}
        tuning = None if grid is True else tuple((argument, tuple(values)) for argument, values in grid.items())
        models[str(name)] = tuned(model) if tuning is None else replace(model, tuning=tuning)
    names, titles = as_list(datasets), dict(zip(models, models, strict=True))
    study = designs.comparison(protocol.starts(names), models, protocol.splits, titles=titles)
    return protocol.run(study, "compare", methods, datasets=names, tune=tune, select_by=tune and select_by).table


def sweep(
    method: Any, values: Mapping[str, Iterable[Any]], datasets: Source | Iterable[Source], **protocol: Any
) -> pd.DataFrame:
    """Try one method or several at every combination of some values, on the same rows.

    Parameters
    ----------
    method : estimator, str or dict
        One of `compare`'s methods, whose values are compared with each other. Or a dict of several, which are
        compared with the first at each value.
    values : dict of str to list
        The values to try for each of the estimator's arguments; for p, r, epsilon, q, noise, imbalance, overlap or
        train_size; for `kind` of candidates; or for a parameter of `make_candidates`. Write
        ``model__p`` for an argument that has one of those names. A part's argument, such as the classifier's ridge or a
        rule's own parameter, goes by its own name where that is unambiguous.
    datasets : str, path, DataFrame, Dataset or list of those
        Built-in names, files, or your own data.
    **protocol : dict
        Any of `compare`'s keyword arguments but `tune` and `select_by`.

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
    grid = {name: list(tried) for name, tried in values.items()}
    for name, tried in grid.items():
        if len(set(map(as_plain, tried))) < len({id(each) if callable(each) else as_plain(each) for each in tried}):
            raise ValueError(
                f"Two values of {name} have the same name. Name them apart, or wrap each rule in a Strategy."
            )
    # ε and q take the place of a dataset's usual r.
    usual: dict[str, Any] = (
        {"r": 1} if grid.keys() & {EPSILON.name, FLIP.name} and "make_candidates" not in protocol else {}
    )
    chosen, names = Protocol.of(usual | protocol), as_list(datasets)
    if isinstance(method, Mapping):
        models = {str(name): chosen.model(each) for name, each in method.items()}
        titles = {str(n): str(n) for n in method}
        starts = designs.comparison(chosen.starts(names), models, chosen.splits, titles=titles).variants
    else:
        title = "" if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)
        starts = designs.of_model(chosen.starts(names), chosen.model(method), title)
    study = sweeping.sweep(starts, grid, chosen.splits)
    warn_of(study.caveats)
    return chosen.run(study, "sweep", method, grid, datasets=names).table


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
        Any of `compare`'s keyword arguments but `tune` and `select_by`.

    Returns
    -------
    DataFrame of shape (n_fits, 36)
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
    given = None if strategies is None else list(strategies)
    distinct: dict[str, Strategy] = {}
    for strategy in (as_strategy(as_partition(each)) for each in (STRATEGIES if given is None else given)):
        if distinct.setdefault(strategy.name, strategy).rule is not strategy.rule:
            raise ValueError(f"Two rules are called {strategy.title}. Name them apart, or wrap each in a Strategy.")
    chosen, names = Protocol.of(protocol), as_list(datasets)
    settings = Settings(method=method, equal_prototypes=equal_prototypes).with_changes(**parameters or {})
    starts = designs.of_model(chosen.starts(names), chosen.model(with_stages(settings).model))
    study = designs.ablation(starts, distinct.values(), chosen.splits)
    if given and (unusable := distinct.keys() - {variant.name for variant in study.variants}):
        raise ValueError(f"{unusable.pop()} needs true labels, which the data lacks. Leave it out.")
    arguments = {"strategies": given, "parameters": parameters, "equal_prototypes": equal_prototypes}
    return chosen.run(
        study, "ablate", datasets=names, method="" if method == PAPERS_METHOD.name else method, **arguments
    ).table


def explain(first: Any, second: Any, dataset: Source, **protocol: Any) -> Explanation:
    """Share the difference between two models among the settings that differ, the classes and the rows.

    The settings are switched from the second model's values to the first's one at a time, and each one's step is
    averaged over the orders. Up to four settings get all orders, which is their Shapley value; more get a balanced
    sample of two orders for each.

    Parameters
    ----------
    first : estimator or str
        As one of `compare`'s methods.
    second : estimator or str
        Another. Two of one class differ in their arguments, and UCL differs from its classifier alone in `features`.
        Any other two differ in one setting, `method`.
    dataset : str, path, DataFrame or Dataset
        A built-in name, a file, or your own data.
    **protocol : dict
        Any of `compare`'s keyword arguments but `tune` and `select_by`.

    Returns
    -------
    Explanation
        The change, and its tables of settings, classes and rows.

    References
    ----------
    Shapley, "A Value for n-Person Games", Contributions to the Theory of Games II, 1953.

    Examples
    --------
    >>> from ucl import UCL
    >>> from ucl.experiments import explain
    >>> found = explain(UCL(rho=0.02, alpha=0.4), UCL(), "fashion", folds=2)
    >>> found.settings["change"].idxmin()
    'rho'
    """
    chosen = Protocol.of(protocol)
    ours = chosen.only_start(first, dataset)
    (theirs,) = designs.of_model([ours], chosen.model(second), as_code(second).strip("'"))
    with caching():
        results = chosen.run(explanation(ours, theirs, chosen.splits), "explain", first, second, dataset)
        return concluded(attribution(results))


def importance(
    method: Any,
    dataset: Source | None = None,
    *,
    fits: int = 128,
    ranges: Mapping[str, tuple[float, float] | None] | None = None,
    **protocol: Any,
) -> Any:
    """Vary all of a method's parameters together, and give each one's share of the variance in its held-out score.

    The fits are spread over the ranges by a Sobol sequence. Each runs on one split, and is measured from the method's
    own score there. A Gaussian process is fitted to them, and the shares are its Sobol indices.

    Parameters
    ----------
    method : estimator, str or Results
        As one of `compare`'s methods. Given the `Results` of a study with axes, it returns their `Finding`.
    dataset : str, path, DataFrame or Dataset, default=None
        A built-in name, a file, or your own data.
    fits : int, default=128
        How many combinations of values to try; at least 16.
    ranges : dict of str to tuple, default=None
        The lowest and highest value of further parameters, or in place of a usual range; None holds one still. Two
        whole numbers give whole values. UCL's sliders, the ridge and a rule's own parameters have usual ranges.
    **protocol : dict
        Any of `compare`'s keyword arguments but `tune` and `select_by`.

    Returns
    -------
    DataFrame of shape (n_parameters, 12)
        A row for each `parameter`, the most important first: its share `alone`, and `with_others` which adds all its
        interactions, each with the half-width of its 95% interval; the parameter that it `interacts_with` most, and
        that pair's `interaction`; its range from `low` to `high`, on its `scale`; and the surrogate's `r2` on fits
        that it has not seen. Under 0.3, `can_rank` is False, and there is a warning.

    References
    ----------
    Sobol, "Global Sensitivity Indices for Nonlinear Mathematical Models and Their Monte Carlo Estimates", 2001.

    Examples
    --------
    >>> from ucl.experiments import importance
    >>> importance("sure", "fashion", fits=32, folds=2, train_size=200).index[0]
    'ridge'
    """
    if isinstance(method, Results):
        return ranking(method)
    if dataset is None:
        raise TypeError('importance needs a dataset, as in importance("ucl", "fashion").')
    if not isinstance(fits, Integral) or fits < FEWEST_FITS:
        raise ValueError(f"fits must be a whole number of at least {FEWEST_FITS}; got {fits!r}.")
    chosen = Protocol.of(protocol)
    start = chosen.only_start(method, dataset)
    study = spread(start, ranges_of(start, chosen.splits, ranges or {}), fits, chosen.splits)
    finding = ranking(chosen.run(study, "importance", method, dataset, fits=fits, ranges=ranges))
    warn_of([] if finding.table["can_rank"].all() else [f"{finding.sentence} {finding.remarks[0]}"])
    return concluded(finding)

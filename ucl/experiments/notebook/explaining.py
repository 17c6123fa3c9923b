"""`explain`: why two models differ."""

from dataclasses import replace
from typing import Any

from ucl._runtime.cache import StageCache
from ucl._runtime.environment import working_with
from ucl.datasets.record import Dataset
from ucl.experiments.conclusions import Conclusion
from ucl.experiments.notebook.saving import keep_record
from ucl.experiments.results.summaries import failures
from ucl.experiments.setup.calls import describe_model
from ucl.experiments.setup.designs import Run
from ucl.experiments.setup.methods import build_model
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.protocol import Protocol, Source, as_method, name_of_method, only_dataset
from ucl.experiments.studies.tasks import plan_tasks
from ucl.experiments.studies.workers import CACHE_BYTES
from ucl.experiments.why.bridge import Bridge
from ucl.experiments.why.estimators import between_estimators
from ucl.experiments.why.explanation import Explanation, describe, explanation_of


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
        Any of `compare`'s keyword arguments but `tune`.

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
    methods = [as_method(name_of_method(method), method) for method in (first, second)]
    bridges: list[Bridge] = []

    def design(settings: Settings, data: Dataset) -> list[Run]:
        # The models are built under the default seed, which each run then replaces with its own.
        ours, theirs = (build_model(Settings(method=method, ridge=settings.ridge), data) for method in methods)
        bridges.append(between_estimators(ours, theirs, settings))
        return bridges[-1].runs()

    chosen = Protocol.of(protocol)
    with working_with(cache=StageCache(CACHE_BYTES)):
        tasks = plan_tasks(chosen.plans([only_dataset(dataset)], design))
        fits = chosen.measure(tasks)
        if fits["covering"].isna().groupby([fits["seed"], fits["fold"]]).any().all():
            raise ValueError("\n".join(["No split has all the fits that the explanation needs.", *failures(fits)]))
        found = explanation_of(bridges[0], fits, tasks)
    titles = [describe_model(method) for method in (first, second)]
    conclusion = Conclusion(found, describe(found, *titles), titles)
    call = chosen.describe("explain", first, second, dataset)
    keep_record(found, replace(conclusion.record(" and ".join(titles), tasks[0].run.settings), origin=call))
    return found

"""What the notebook's experiments share: their arguments, checked, and running them into a table."""

import inspect
import uuid
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from typing import Any

import pandas as pd
from sklearn.exceptions import FitFailedWarning
from tqdm import tqdm

from ucl._parameters import (
    AMBIGUOUS_SHARE,
    EPSILON,
    FALSE_CANDIDATES,
    LOOK_ALIKE,
    N_FOLDS,
    NOISE,
    OVERLAP,
    PREPROCESSING,
)
from ucl.datasets.record import Dataset
from ucl.experiments.results import summaries
from ucl.experiments.results.records import to_table
from ucl.experiments.setup.designs import Run
from ucl.experiments.setup.known_methods import METHODS, Method
from ucl.experiments.setup.methods import method_of, usual_tuning
from ucl.experiments.setup.preparation import with_usual_r
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.sources import open_source, with_distinct_names
from ucl.experiments.setup.user_code import NAME_SEPARATOR, UserStrategy, user_method
from ucl.experiments.studies.tasks import Plan, plan_tasks
from ucl.experiments.studies.workers import measure_all
from ucl.experiments.trials.metrics import METRICS
from ucl.models.foreign import is_estimator
from ucl.stages.strategies import STRATEGIES, Strategy, as_strategy, is_oracle

Source = str | PathLike[str] | Dataset
COLUMNS = ["dataset", "method", "seed", "fold", *METRICS, "splitting", "n_splits", "error"]


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """`compare` documents these."""

    seeds: int | Iterable[int] = 1
    folds: int = N_FOLDS.default
    train_size: int | None = None
    preprocessing: str = PREPROCESSING.default
    p: float = AMBIGUOUS_SHARE.default
    r: int | None = None
    epsilon: float | None = EPSILON.default
    look_alike: bool = LOOK_ALIKE.default
    noise: float = NOISE.default
    overlap: float = OVERLAP.default
    n_jobs: int | None = None

    def settings(self) -> Settings:
        if not isinstance(self.folds, Integral) or self.folds < 2:
            raise ValueError(f"folds must be a whole number of at least 2; got {self.folds!r}.")
        if self.epsilon is not None and (self.r not in (None, 1) or self.look_alike):
            raise ValueError("epsilon gives each row one false candidate, by its own rule. Leave r and look_alike out.")
        return Settings(
            subsample=False,
            n_folds=self.folds,
            train_size=self.train_size or 0,
            preprocessing=PREPROCESSING.checked(self.preprocessing),
            p=self.p,
            r=FALSE_CANDIDATES.default if self.r is None else self.r,
            epsilon=self.epsilon,
            look_alike=self.look_alike,
            noise=self.noise,
            overlap=self.overlap,
        )

    def run(
        self, datasets: Source | Iterable[Source], design: Callable[[Settings, Dataset], list[Run]]
    ) -> pd.DataFrame:
        """Run `design`'s runs on every dataset for every seed. A run's title becomes its `method`."""
        sources = [datasets] if isinstance(datasets, str | PathLike | Dataset) else list(datasets)
        tasks = []
        for seed in _as_seeds(self.seeds):
            settings = self.settings().with_changes(seed=seed)
            for data in with_distinct_names(open_source(source, settings) for source in sources):
                on_data = settings.with_changes(dataset=data.name)
                tasks += plan_tasks([Plan(design(with_usual_r(on_data) if self.r is None else on_data, data), data)])
        if not tasks:
            raise ValueError("There is nothing to run. Give at least one dataset, and values with τl at most τh.")
        progress = tqdm(
            measure_all(tasks, self.n_jobs or 1), total=len(tasks), unit="fit", mininterval=1, delay=3, leave=False
        )
        measured = dict(progress)
        fits = to_table(task.record(measured[position]) for position, task in enumerate(tasks))
        failures = "\n".join(summaries.failures(fits))
        if (fits["error"] != "").all():
            raise ValueError(f"Every fit failed.\n{failures}")
        if failures:
            warnings.warn(failures, FitFailedWarning, stacklevel=3)
        return fits.assign(method=fits["title"])


def as_method(name: str, method: Any) -> str | Method:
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


def tuning_for(method: Any, settings: Settings, data: Dataset) -> tuple[tuple[str, tuple[Any, ...]], ...]:
    """The usual values to try. An estimator of one of our classes gets those of its built-in method."""
    for built_in in METHODS.values():
        is_its_class = type(built_in.build(settings.with_changes(method=built_in.name), data)) is type(method)
        if is_its_class and not hasattr(method, "steps"):
            return usual_tuning(built_in)
    return usual_tuning(method_of(settings))


def as_distinct_strategies(values: Iterable[Any]) -> list[Strategy]:
    strategies: dict[str, Strategy] = {}
    for strategy in map(as_strategy, values):
        if strategy not in STRATEGIES.values():
            if is_oracle(strategy):
                raise ValueError(
                    f"{strategy.name} asks for true labels, which a rule is never given. Remove that parameter."
                )
            name = f"{NAME_SEPARATOR}{strategy.name}"
            strategy = UserStrategy(name, strategy.title, strategy.explanation, strategy.rule, uuid.uuid4().hex)
        if strategies.setdefault(strategy.name, strategy).rule is not strategy.rule:
            raise ValueError(f"Two rules are called {strategy.title}. Name them apart, or wrap each in a Strategy.")
    return list(strategies.values())

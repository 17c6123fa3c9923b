"""What the notebook's experiments share: their arguments, checked, and running them into a table."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.exceptions import FitFailedWarning
from tqdm import tqdm

from ucl._parameters import (
    AMBIGUOUS_SHARE,
    AUTO,
    EPSILON,
    FALSE_CANDIDATES,
    LOOK_ALIKE,
    N_FOLDS,
    NOISE,
    OVERLAP,
    OWN_RIDGE,
    PREPROCESSING,
    RIDGE,
)
from ucl.datasets.record import Dataset
from ucl.experiments.results import summaries
from ucl.experiments.results.records import FitRecord, to_table
from ucl.experiments.setup.calls import describe_call
from ucl.experiments.setup.designs import Run
from ucl.experiments.setup.known_methods import METHODS, PAPERS_METHOD, Method
from ucl.experiments.setup.methods import CLASSIFIER, build_model, method_of, usual_tuning
from ucl.experiments.setup.preparation import ignored_settings, with_usual_r
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS, Settings
from ucl.experiments.setup.sources import for_an_experiment, open_source
from ucl.experiments.setup.user_code import (
    NAME_SEPARATOR,
    as_setting,
    named_strategy,
    new_fingerprint,
    user_method,
    user_part,
)
from ucl.experiments.studies.fit_table import notebook_table, with_conditions
from ucl.experiments.studies.tasks import Plan, Task, plan_tasks
from ucl.experiments.studies.workers import measure_all
from ucl.models.foreign import final_step, is_estimator
from ucl.models.ucl import UCL
from ucl.paths import PACKAGE_ROOT
from ucl.stages.strategies import Strategy

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | Dataset
RunsFor = Callable[[Settings, Dataset], list[Run]]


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
    make_candidates: Callable[..., Any] | None = None
    own_ridge: bool = OWN_RIDGE.default
    n_jobs: int | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Protocol":
        known = [each.name for each in fields(cls)]
        if unknown := [name for name in arguments if name not in known]:
            raise TypeError(f"There is no argument {unknown[0]!r}. The protocol's are {', '.join(known)}.")
        return cls(**arguments)

    @property
    def given_for_candidates(self) -> list[str]:
        """The arguments on making candidates that are not at their defaults."""
        return [name for name in CANDIDATE_SETTINGS if getattr(self, name, None) != getattr(Protocol, name, None)]

    def settings(self) -> Settings:
        if not isinstance(self.folds, Integral) or self.folds < 2:
            raise ValueError(f"folds must be a whole number of at least 2; got {self.folds!r}.")
        if self.epsilon is not None and (self.r not in (None, 1) or self.look_alike):
            raise ValueError("epsilon gives each row one false candidate, by its own rule. Leave r and look_alike out.")
        maker = self.make_candidates
        if maker is not None and not callable(maker):
            raise ValueError("make_candidates must be a function f(X, y). Put candidates that you have in a Dataset.")
        if maker is not None and self.given_for_candidates:
            raise ValueError(
                f"make_candidates takes the place of {' and '.join(self.given_for_candidates)}. Leave one out."
            )
        return Settings(
            candidate_maker="" if maker is None else user_part("candidate_maker", maker),
            ridge=AUTO if self.own_ridge else RIDGE.default,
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
        self, datasets: Source | Iterable[Source], design: RunsFor, function: str, /, *values: Any, **arguments: Any
    ) -> pd.DataFrame:
        """Run `design`'s runs on every dataset for every seed. The other arguments are those of the user's call."""
        sources = _as_list(datasets)
        tasks = [task for plan in self.plans(sources, design) for task in plan_tasks([plan])]
        call = self.describe(function, *values, datasets=sources, **arguments)
        return notebook_table([replace(each, origin=call) for each in with_conditions(self._records(tasks), tasks)])

    def describe(self, function: str, /, *values: Any, **arguments: Any) -> str:
        """Return the user's call as text, without the arguments that are empty or at the protocol's defaults."""
        deciding = vars(replace(self, n_jobs=None))  # the number of processes changes no result
        given = {name: value for name, value in deciding.items() if repr(value) != repr(getattr(Protocol, name))}
        return describe_call(function, *values, **{name: value for name, value in arguments.items() if value}, **given)

    def plans(self, datasets: Source | Iterable[Source], design: RunsFor) -> list[Plan]:
        sources, plans, usual = _as_list(datasets), [], self.settings()
        for seed in _as_seeds(self.seeds):
            settings = usual.with_changes(seed=seed)
            for data in for_an_experiment(open_source(source, settings) for source in sources):
                on_data = settings.with_changes(dataset=data.name)
                plans.append(Plan(design(with_usual_r(on_data) if self.r is None else on_data, data), data))
        if not any(plan.runs for plan in plans):
            raise ValueError("There is nothing to run. Give at least one dataset, and values with τl at most τh.")
        given = [*self.given_for_candidates, *(["make_candidates"] if self.make_candidates else [])]
        warn_of(ignored_settings(plan.source, given) for plan in plans)
        return plans

    def measure(self, tasks: Sequence[Task]) -> pd.DataFrame:
        """Return a row for each task, in their order."""
        return to_table(self._records(tasks))

    def _records(self, tasks: Sequence[Task]) -> list[FitRecord]:
        progress = tqdm(
            measure_all(tasks, self.n_jobs or 1), total=len(tasks), unit="fit", mininterval=1, delay=3, leave=False
        )
        measured = dict(progress)
        records = [task.record(measured[position]) for position, task in enumerate(tasks)]
        failures = "\n".join(summaries.failures(to_table(records)))
        if all(record.measured.error for record in records):
            raise ValueError(f"Every fit failed.\n{failures}")
        warn_of([failures], FitFailedWarning)
        return records


def warn_of(sentences: Iterable[str], category: type[Warning] = UserWarning) -> None:
    """Warn once of each, at the line of the user's code that called into this package."""
    frames = traceback.extract_stack()[::-1]
    depth = next((at for at, frame in enumerate(frames) if not Path(frame.filename).is_relative_to(PACKAGE_ROOT)), 0)
    for sentence in filter(None, dict.fromkeys(sentences)):
        warnings.warn(sentence, category, stacklevel=depth + 1)


def _as_list(datasets: Any) -> list[Source]:
    """A text, a table and an array can be iterated too, but each is one dataset."""
    is_one = isinstance(datasets, str | pd.DataFrame | np.ndarray) or not isinstance(datasets, Iterable)
    return [datasets] if is_one else list(datasets)


def only_dataset(dataset: Any) -> Source:
    if len(sources := _as_list(dataset)) != 1:
        raise ValueError(f"This takes one dataset, and got {len(sources)}. Call it once for each.")
    return sources[0]


def name_of_method(method: Any) -> str:
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)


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
    return user_method(estimator, f"{NAME_SEPARATOR}{name}", str(name), new_fingerprint())


def _as_seeds(seeds: int | Iterable[int]) -> list[int]:
    chosen = list(dict.fromkeys(seeds)) if isinstance(seeds, Iterable) else list(range(seeds))
    if not chosen or not all(isinstance(seed, Integral) and seed >= 0 for seed in chosen):
        raise ValueError(f"seeds must be a count of at least 1, or a list of whole numbers from 0 up; got {seeds!r}.")
    return [int(seed) for seed in chosen]


def settings_like(estimator: Any, settings: Settings, data: Dataset) -> Settings | None:
    """Return the settings of the built-in method of an estimator's class, with the estimator's stages."""
    last, usual = final_step(estimator), Settings(seed=settings.seed)
    if isinstance(last, UCL):
        named = (name for name in CLASSIFIER.options if type(METHODS[name].build(usual, data)) is type(last.classifier))
        return usual.with_changes(
            method=PAPERS_METHOD.name,
            classifier=next(named, CLASSIFIER.default),
            partition=as_setting(named_strategy(last.partition)),
            clustering=last.clustering
            if isinstance(last.clustering, str)
            else user_part("clustering", last.clustering),
            disambiguator="" if last.disambiguator is None else user_part("disambiguator", last.disambiguator),
        )
    alike = (usual.with_changes(method=name) for name in METHODS)
    return next((each for each in alike if type(build_model(each, data)) is type(last)), None)


def tuning_for(method: Any, settings: Settings, data: Dataset) -> tuple[tuple[str, tuple[Any, ...]], ...]:
    """The usual values to try. An estimator of one of our classes gets those of its built-in method."""
    like = None if isinstance(method, str) else settings_like(method, settings, data)
    return usual_tuning(method_of(like or settings))


def as_distinct_strategies(values: Iterable[Any]) -> list[Strategy]:
    strategies: dict[str, Strategy] = {}
    for strategy in map(named_strategy, values):
        if strategies.setdefault(strategy.name, strategy).rule is not strategy.rule:
            raise ValueError(f"Two rules are called {strategy.title}. Name them apart, or wrap each in a Strategy.")
    return list(strategies.values())

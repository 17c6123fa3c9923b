"""What the notebook's experiments share: their arguments, checked, and their call as text."""

import re
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.exceptions import FitFailedWarning

from ucl._formats.names import name_of_value
from ucl._parameters import PREPROCESSING
from ucl._runtime.lazy import lazy
from ucl.datasets.record import Dataset
from ucl.experiments.designs import of_model, starts_on
from ucl.experiments.results import Results, failures
from ucl.experiments.running import run_to_the_end
from ucl.experiments.study import Study, Variant
from ucl.paths import PACKAGE_ROOT
from ucl.trials.preparation import ignored_settings, open_source
from ucl.trials.specs import CANDIDATE_SETTINGS, DataSpec, ModelSpec, Splits, with_own_ridge
from ucl.trials.user_code import user_part

Source: TypeAlias = str | PathLike[str] | pd.DataFrame | Dataset
_FUNCTION = re.compile(r"<function (?:\S+\.)?(\S+) at 0x\w+>")


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """`compare` documents these."""

    seeds: int | Iterable[int] = 1
    folds: int = Splits.n_folds
    train_size: int | None = None
    preprocessing: str = ModelSpec.preprocessing
    p: float = DataSpec.p
    r: int | None = None
    epsilon: float | None = DataSpec.epsilon
    q: float | None = DataSpec.q
    look_alike: bool = DataSpec.look_alike
    noise: float = DataSpec.noise
    imbalance: float = DataSpec.imbalance
    overlap: float = DataSpec.overlap
    make_candidates: Callable[..., Any] | None = None
    own_ridge: bool = False
    n_jobs: int | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Protocol":
        known = [each.name for each in fields(cls)]
        if unknown := [name for name in arguments if name not in known]:
            raise TypeError(f"There is no argument {unknown[0]!r}. The protocol's are {', '.join(known)}.")
        return cls(**arguments)

    @lazy
    def splits(self) -> Splits:
        if not isinstance(self.folds, Integral) or self.folds < 2:
            raise ValueError(f"folds must be a whole number of at least 2; got {self.folds!r}.")
        seeds = list(dict.fromkeys(self.seeds) if isinstance(self.seeds, Iterable) else range(self.seeds))
        if not seeds or not all(isinstance(seed, Integral) and seed >= 0 for seed in seeds):
            raise ValueError(
                f"seeds must be a count of at least 1, or a list of whole numbers from 0 up; got {self.seeds!r}."
            )
        return Splits(int(self.folds), tuple(map(int, seeds)))

    def starts(self, datasets: Source | Iterable[Source]) -> list[Variant]:
        """Open the datasets, and warn of any argument that has no effect on one."""
        maker, names = self.make_candidates, as_list(datasets)
        given = [name for name in CANDIDATE_SETTINGS if getattr(self, name, None) != getattr(Protocol, name, None)]
        if (self.epsilon is not None) + (self.q is not None) + (self.r not in (None, 1) or self.look_alike) > 1:
            raise ValueError(
                "epsilon and q each make false candidates by their own rule. Leave r, look_alike and the other out."
            )
        if maker is not None and not callable(maker):
            raise ValueError("make_candidates must be a function f(X, y). Put candidates that you have in a Dataset.")
        if maker is not None and given:
            raise ValueError(f"make_candidates takes the place of {' and '.join(given)}. Leave one out.")
        values = {name: value for name in vars(DataSpec()) if (value := getattr(self, name, None)) is not None}
        data = DataSpec(**values, candidate_maker="" if maker is None else user_part("candidate_maker", maker))
        sources = [open_source(name, data, self.splits.seeds[0]) for name in names]
        warn_of(ignored_settings(source, ["make_candidates"] if maker else given) for source in sources)
        return starts_on(names, sources, data, has_usual_r=self.r is None)

    def model(self, method: Any) -> ModelSpec:
        model = method if isinstance(method, ModelSpec) else ModelSpec.of(method)
        model = replace(model, preprocessing=PREPROCESSING.checked(self.preprocessing))
        return with_own_ridge(model) if self.own_ridge else model

    def only_start(self, method: Any, dataset: Source) -> Variant:
        if (n_datasets := len(as_list(dataset))) != 1:
            raise ValueError(f"This takes one dataset, and got {n_datasets}. Call it once for each.")
        return of_model(self.starts(dataset), self.model(method), as_code(method).strip("'"))[0]

    def run(self, study: Study, function: str, /, *values: Any, **arguments: Any) -> Results:
        """The other arguments are those of the user's call, which the study keeps so that it can be repeated."""
        deciding = {part.name: getattr(self, part.name) for part in fields(self) if part.name != "n_jobs"}
        given = {name: value for name, value in deciding.items() if repr(value) != repr(getattr(Protocol, name))}
        named = {name: value for name, value in arguments.items() if value} | given
        parts = [*map(as_code, values), *(f"{name}={as_code(value)}" for name, value in named.items())]
        results = run_to_the_end(replace(study, origin=[f"{function}({', '.join(parts)})"]), self.n_jobs)
        warn_of(["\n".join(failures(results))], FitFailedWarning)
        return results


def warn_of(sentences: Iterable[str], category: type[Warning] = UserWarning) -> None:
    """Warn once of each, at the line of the user's code that called into this package."""
    frames = traceback.extract_stack()[::-1]
    depth = next((at for at, frame in enumerate(frames) if not Path(frame.filename).is_relative_to(PACKAGE_ROOT)), 0)
    for sentence in filter(None, dict.fromkeys(sentences)):
        warnings.warn(sentence, category, stacklevel=depth + 1)


def as_list(datasets: Any) -> list[Source]:
    """A text, a table and an array can be iterated too, but each is one dataset."""
    is_one = isinstance(datasets, str | pd.DataFrame | np.ndarray) or not isinstance(datasets, Iterable)
    return [datasets] if is_one else list(datasets)


def as_code(value: Any) -> str:
    """The user's data stands as a name, so that none of its rows enters a result file."""
    if isinstance(value, Dataset | pd.DataFrame):
        return "data"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_code(key)}: {as_code(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", None) == 1:
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, PathLike):
        return repr(Path(value).name)
    if getattr(value, "ndim", None) == 0:
        return repr(value.item())
    return repr(value) if isinstance(value, str) else _FUNCTION.sub(r"\1", name_of_value(value))

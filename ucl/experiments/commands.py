"""The command that repeats a study which was made from settings, as a page's is."""

import shlex
from collections.abc import Iterable
from typing import Any

from ucl._parameters import SLIDERS, TRAIN_SIZE
from ucl.experiments.study import Variant
from ucl.trials.preparation import usual_r
from ucl.trials.settings import Settings
from ucl.trials.specs import Splits
from ucl.trials.user_code import NAME_SEPARATOR, NOTEBOOK, plain

_WITH_A_VALUE = (*SLIDERS, "preprocessing", "classifier", "solver", "partition", "clustering", "disambiguator")
_FLAGS = {
    name: f"--{name.replace('_', '-')}" for name in (*_WITH_A_VALUE, TRAIN_SIZE.name, "look_alike", "equal_prototypes")
}
_FLAGS |= {"n_folds": "--folds", "candidate_maker": "--make-candidates"}
_GIVEN_OTHERWISE = ("dataset", "seed", "method")


def command(verb: str, start: Variant, settings: Settings, splits: Splits, *words: str) -> list[str]:
    """Return the command for `start`'s data and the model of these settings; or none, if no flag gives one of them."""
    usual = vars(Settings(r=usual_r(start.data.dataset) if start.data.uses_r else 1))
    values = {name: plain(value) for name, value in (vars(settings) | vars(start.data)).items()}
    unusual = {name: value for name, value in values.items() if name not in _GIVEN_OTHERWISE and value != usual[name]}
    if not unusual.keys() <= _FLAGS.keys() or unusual.get("partition") == "oracle":
        return []
    flags = [
        word for name, value in unusual.items() for word in [_FLAGS[name], str(value)][: 1 if value is True else 2]
    ]
    seeds = repeated("--seed", splits.seeds) if splits.seeds != Splits.seeds else []
    dataset = f"./{start.data.dataset}" if start.data.dataset.startswith("-") else start.data.dataset
    whole = ["ucl", verb, dataset, *words, *flags, *seeds]
    return (
        []
        if any(word.startswith((NAME_SEPARATOR, NOTEBOOK + NAME_SEPARATOR)) for word in whole)
        else [shlex.join(whole)]
    )


def repeated(flag: str, values: Iterable[Any]) -> list[str]:
    return [word for value in values for word in (flag, str(value))]

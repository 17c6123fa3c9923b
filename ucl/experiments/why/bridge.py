"""The models between two that are compared, and each differing setting's share of their difference."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import pandas as pd

from ucl._formats.names import as_plain
from ucl.experiments.results.pairing import SplitScores, judged
from ucl.experiments.results.significance import paired
from ucl.experiments.setup.designs import Run, Study
from ucl.experiments.setup.methods import method_of, title_of
from ucl.experiments.setup.rule_parameters import strategy_to_fit
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import as_strategy, own_parameters

FEATURES, METHOD = "features", "method"
_MOST_FOR_ALL_ORDERS = 4
Switched = frozenset[str]
"""The settings that have the first model's value, where the others have the second's."""


@dataclass(frozen=True, eq=False)
class Bridge:
    values: Mapping[str, tuple[Any, Any]]
    """For each setting that differs, the first model's value and the second's."""
    settings_with: Callable[[Switched], Settings]

    @property
    def first(self) -> str:
        return self.variant_of(frozenset(self.values))

    @property
    def second(self) -> str:
        return self.variant_of(frozenset())

    def variant_of(self, switched: Switched) -> str:
        return "model " + "".join("1" if name in switched else "0" for name in self.values)

    def weights(self) -> dict[str, Counter[Switched]]:
        """For each setting, how often each model's score is added or subtracted over all of `orders`."""
        weights: dict[str, Counter[Switched]] = {name: Counter() for name in self.values}
        for order in self.orders():
            for position, name in enumerate(order):
                weights[name].update({frozenset(order[: position + 1]): 1, frozenset(order[:position]): -1})
        return weights

    def orders(self) -> list[tuple[str, ...]]:
        """Return all orders of a few settings. Of many, each comes twice in each place, and as often early as late."""
        names = tuple(self.values)
        if len(names) <= _MOST_FOR_ALL_ORDERS:
            return list(permutations(names))
        turns = [names[start:] + names[:start] for start in range(len(names))]
        return turns + [turn[::-1] for turn in turns]

    def runs(self) -> list[Run]:
        """Return the first model's run, then the second's, then those between."""
        between = (switched for counts in self.weights().values() for switched in counts)
        return [
            Run(Study.EXPLANATION, self.variant_of(switched), self._title_of(switched), self.settings_with(switched))
            for switched in dict.fromkeys([frozenset(self.values), frozenset(), *between])
        ]

    def _title_of(self, switched: Switched) -> str:
        if len(switched) in (0, len(self.values)):
            return "The first model" if switched else "The second model"
        return f"The second model with the first's {' and '.join(sorted(switched))}"


def shares(bridge: Bridge, scores: SplitScores) -> pd.DataFrame:
    """Return a row for each setting, with its Shapley value as its `change`. These add up to the whole change."""
    rows = []
    for name, counts in bridge.weights().items():
        steps = [count * scores.of(bridge.variant_of(switched)) for switched, count in counts.items()]
        share = sum(steps[1:], steps[0]) / len(bridge.orders())
        first, second = map(as_plain, bridge.values[name])
        rows.append({"setting": name, "first": first, "second": second, "difference": paired(share, scores.design)})
    return judged(pd.DataFrame(rows, columns=["setting", "first", "second", "difference"]))


def between_settings(first: Settings, second: Settings) -> Bridge:
    changes: dict[str, dict[str, Any]] = {}
    values: dict[str, tuple[Any, Any]] = {}
    others = [name for name, value in vars(first).items() if value != getattr(second, name)]
    if method_of(first) is not method_of(second):
        # Arguments and tuning mean something only to their own method.
        together = ["method", "classifier", "arguments", "tuning"]
        name = FEATURES if _differ_in_features(first, second) else METHOD
        changes[name] = {each: getattr(first, each) for each in together}
        values[name] = (
            (_features_of(first), _features_of(second)) if name == FEATURES else (title_of(first), title_of(second))
        )
        others = [each for each in others if each not in together]
    for name in others:
        if name in ("arguments", "rule_arguments"):
            values |= _differing_items(first, second, name)
        else:
            changes[name], values[name] = {name: getattr(first, name)}, (getattr(first, name), getattr(second, name))

    def settings_with(switched: Switched) -> Settings:
        if len(switched) in (0, len(values)):
            return first if switched else second
        settings = second
        for name in filter(switched.__contains__, values):
            settings = settings.with_changes(**changes[name]) if name in changes else _with_item(settings, first, name)
        return settings

    return Bridge(values, settings_with)


def _differ_in_features(first: Settings, second: Settings) -> bool:
    one, other = method_of(first), method_of(second)
    return one.classifier == other.name or other.classifier == one.name


def _features_of(settings: Settings) -> str:
    return f"{method_of(settings).title}'s" if method_of(settings).has_stages else "plain"


def _differing_items(first: Settings, second: Settings, field: str) -> dict[str, tuple[Any, Any]]:
    """Each argument of the estimator or of its rule is a setting of its own. One that is left out has its default."""
    ours, theirs = dict(getattr(first, field)), dict(getattr(second, field))

    def value_in(settings: Settings, key: str) -> Any:
        parameter = own_parameters(as_strategy(strategy_to_fit(settings))).get(key.rpartition(".")[2])
        return dict(getattr(settings, field)).get(key, parameter.default if parameter else "its default")

    differing = (key for key in ours | theirs if ours.get(key) != theirs.get(key))
    return {key: (value_in(first, key), value_in(second, key)) for key in differing}


def _with_item(settings: Settings, first: Settings, key: str) -> Settings:
    if key in dict(first.rule_arguments) | dict(settings.rule_arguments):
        return settings.with_rule_argument(key, dict(first.rule_arguments).get(key))
    kept = tuple(item for item in settings.arguments if item[0] != key)
    return settings.with_changes(arguments=kept + tuple(item for item in first.arguments if item[0] == key))

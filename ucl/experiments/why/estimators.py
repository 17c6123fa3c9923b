"""The bridge between two estimators, whose settings are their arguments."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from ucl._formats.names import name_of_value
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.user_code import new_fingerprint, user_method
from ucl.experiments.why.bridge import FEATURES, METHOD, Bridge, Switched
from ucl.models.base import PerClassClassifier
from ucl.models.foreign import arguments_of
from ucl.models.sure import SURE
from ucl.models.ucl import UCL
from ucl.models.uclplus import UCLPlus
from ucl.stages.strategies import RULE_PREFIX, as_strategy, cuts_of

_Values = dict[str, tuple[Any, Any]]


def between_estimators(first: Any, second: Any, settings: Settings) -> Bridge:
    """The bridge's models run under `settings`, which say how candidates are made and rows are split."""
    values, mix = _mixing(*_alike(first, second))
    last_names = [name.rpartition("__")[2] for name in values]
    short = {name: last if last_names.count(last) == 1 else name for name, last in zip(values, last_names, strict=True)}

    @cache
    def settings_with(switched: Switched) -> Settings:
        model = first if switched else second
        if 0 < len(switched) < len(values):
            model = mix(frozenset(name for name in values if short[name] in switched))
        return settings.with_changes(method=user_method(model, "model", "model", new_fingerprint()))

    return Bridge({short[name]: pair for name, pair in values.items()}, settings_with)


def _alike(first: Any, second: Any) -> tuple[Any, Any]:
    """Spell out what UCL leaves implied, so that two models that differ in one argument show just that."""
    pair = (first, second)
    if {type(each) for each in pair} == {UCL, UCLPlus}:
        plain: dict[str, Any] = {"blend": False, "cooccurrence": False}
        first, second = (
            UCLPlus(**each.get_params(deep=False), **plain) if type(each) is UCL else each for each in pair
        )
    if any(not isinstance(each, UCL) or each.classifier is not None for each in pair):
        first, second = map(_with_its_classifier, (first, second))
    return first, second


def _with_its_classifier(model: Any) -> Any:
    is_implied = isinstance(model, UCL) and model.classifier is None
    return clone(model).set_params(classifier=SURE(random_state=model.random_state)) if is_implied else model


def _mixing(first: Any, second: Any) -> tuple[_Values, Callable[[Switched], Any]]:
    """Return the settings that differ, and a way to make the model that has the first's value of some."""
    if type(first) is type(second) and isinstance(first, BaseEstimator):
        values = _differing(first, second)
        return values, partial(_mixed, second, values)
    for is_first, (whole, plain) in ((True, (first, second)), (False, (second, first))):
        if isinstance(whole, UCL) and isinstance(plain, PerClassClassifier):
            return _with_and_without_features(whole, plain, is_first)
    return {METHOD: (name_of_value(first), name_of_value(second))}, lambda switched: first if switched else second


def _with_and_without_features(whole: UCL, plain: Any, is_first: bool) -> tuple[_Values, Callable[[Switched], Any]]:
    of_classifier, classifier_with = _mixing(whole.classifier, plain) if is_first else _mixing(plain, whole.classifier)

    def mix(switched: Switched) -> Any:
        classifier = classifier_with(switched - {FEATURES})
        return clone(whole).set_params(classifier=classifier) if (FEATURES in switched) == is_first else classifier

    own = f"{type(whole).__name__}'s"
    return {FEATURES: (own, "plain") if is_first else ("plain", own)} | of_classifier, mix


def _differing(first: Any, second: Any) -> _Values:
    """A part that is of one kind in both is taken apart into its arguments. Any other counts as one setting."""
    ours, theirs = arguments_of(first), arguments_of(second)
    if _step_names(ours) != _step_names(theirs):
        return {"steps": (ours["steps"], theirs["steps"])}
    values: _Values = {}
    for name in sorted(ours.keys() & theirs.keys() - {"steps"}, key=list(ours).index):
        is_within_another = any(name.startswith(f"{other}__") for other in values)
        if not (is_within_another or _are_of_one_kind(name, ours, theirs) or _are_equal(ours[name], theirs[name])):
            values[name] = (ours[name], theirs[name])
    return values


def _step_names(arguments: dict[str, Any]) -> list[str]:
    return [name for name, _ in arguments.get("steps", ())]


def _are_of_one_kind(name: str, ours: dict[str, Any], theirs: dict[str, Any]) -> bool:
    if f"{name}__".endswith(RULE_PREFIX):
        rules = (as_strategy(each[name]).rule for each in (ours, theirs))
        return len({rule.func if isinstance(rule, partial) else rule for rule in rules}) == 1
    has_parts = all(any(other.startswith(f"{name}__") for other in each) for each in (ours, theirs))
    kinds = {SURE if each[name] is None else type(each[name]) for each in (ours, theirs)}
    return has_parts and len(kinds) == 1


def _are_equal(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return bool(np.array_equal(one, other))
    return one is other or bool(one == other)


def _mixed(second: Any, values: _Values, switched: Switched) -> Any:
    model = clone(second).set_params(**{name: clone(values[name][0], safe=False) for name in switched})
    for part in (model, *model.get_params().values()):
        # As on the sliders, a cut that passes the other takes it along.
        if isinstance(part, UCL) and len(cuts_of(as_strategy(part.partition))) == 2:
            part.tau_low = min(part.tau_low, part.tau_high)
    return model

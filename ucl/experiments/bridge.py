"""The study behind "Why?": two models, and those between them that have some settings of each."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ucl._parameters import Axis
from ucl.experiments.attributing import Switched, step_weights
from ucl.experiments.study import Analysis, Study, Variant
from ucl.models.foreign import arguments_of
from ucl.stages.strategies import RULE_PREFIX, Strategy
from ucl.trials.axes import with_cuts_in_order
from ucl.trials.methods import METHODS, PAPERS_METHOD, USUAL_WIDTH
from ucl.trials.settings import title_of_setting
from ucl.trials.specs import (
    CLASSIFIER_PREFIX,
    PARTITION,
    ModelSpec,
    Splits,
    on_plain_features,
    tuning_fields,
    values_of,
    with_parameters,
)
from ucl.trials.user_code import UserPart, plain

_EXTENSION = METHODS["ucl-plus"]


class _Setting(NamedTuple):
    name: str
    first: Any
    second: Any
    switch: Callable[[ModelSpec], ModelSpec]
    """Gives a model the first's value."""


def explanation(first: Variant, second: Variant, splits: Splits, measure: str = "") -> Study:
    """Return the study whose attribution says why the first variant scores otherwise than the second."""
    ours, theirs = _alike(first.model, second.model)
    of_model = {setting.name: setting for setting in _differing(ours, theirs)}
    of_data = {name: (value, getattr(second.data, name)) for name, value in vars(first.data).items()}
    values = {name: pair for name, pair in of_data.items() if pair[0] != pair[1]}
    values |= {name: (setting.first, setting.second) for name, setting in of_model.items()}
    sides = {name: _named_apart(*pair) for name, pair in values.items()}

    def variant(switched: Switched, name: str) -> Variant:
        model, data = theirs, second.data.with_changes(**{n: values[n][0] for n in switched - of_model.keys()})
        for setting in of_model.values():
            model = setting.switch(model) if setting.name in switched else model
        place = tuple(pair[name not in switched] for name, pair in sides.items())
        title = f"{second.title} with the other's {' and '.join(sorted(switched))}"
        return Variant(name, data, with_cuts_in_order(model), title=title, source=second.source, place=place)

    places = [tuple(pair[side] for pair in sides.values()) for side in range(2)]
    ends = [
        replace(end, name=name, group=second.data.dataset, place=place, base="", at_first=None)
        for end, name, place in zip((first, second), ("first", "second"), places, strict=True)
    ]
    models = dict.fromkeys(model for weights in step_weights(list(sides)).values() for model in weights)
    between = [variant(model, f"between {at}") for at, model in enumerate(models) if 0 < len(model) < len(sides)]
    axes = [Axis(name, title_of_setting(name), pair) for name, pair in sides.items()]
    question = f"Why do {first.title} and {second.title} differ"
    return Study(
        [*ends, *between], "second", measure, splits, name="explanation", question=question, axes=axes,
        analysis=Analysis.ATTRIBUTION,
    )  # fmt: skip


def _named_apart(first: Any, second: Any) -> tuple[Any, Any]:
    ours, theirs = plain(first), plain(second)
    return ours, f"another {theirs}" if ours == theirs else theirs


def _alike(first: ModelSpec, second: ModelSpec) -> tuple[ModelSpec, ModelSpec]:
    """Beside UCL+, UCL counts as UCL+ with its two switches off, so that each of those gets its share."""
    if {first.method, second.method} != {PAPERS_METHOD, _EXTENSION}:
        return first, second
    off = {switch.name: False for switch in _EXTENSION.switches}
    ours, theirs = (
        each if each.method == _EXTENSION else with_parameters(replace(each, method=_EXTENSION), off)
        for each in (first, second)
    )
    return ours, theirs


def _differing(first: ModelSpec, second: ModelSpec) -> Iterator[_Setting]:
    one, other = first.method, second.method
    if one.classifier == other.name or other.classifier == one.name:
        yield _features(first, second)
        ours, theirs = (
            values_of(on_plain_features(each) if each.method.has_stages else each) for each in (first, second)
        )
        for path in (path for path in ours if not _are_equal(ours[path], theirs[path])):
            yield _Setting(path, ours[path], theirs[path], partial(_with_classifiers_value, path, ours[path]))
    elif (paths := _differing_arguments(first, second)) is None:
        own = {"method": one, "parameters": first.parameters, **tuning_fields(first)}
        yield _Setting("method", first.title, second.title, partial(replace, **own))
    else:
        yield from paths
        if repr(first.tuning) != repr(second.tuning):
            yield _Setting("tuning", bool(first.tuning), bool(second.tuning), partial(replace, **tuning_fields(first)))
    for name in ("preprocessing", "equal_prototypes") if one.has_stages and other.has_stages else ("preprocessing",):
        if getattr(first, name) != getattr(second, name):
            yield _Setting(
                name, getattr(first, name), getattr(second, name), partial(replace, **{name: getattr(first, name)})
            )


def _features(first: ModelSpec, second: ModelSpec) -> _Setting:
    """One of the two is the other's classifier on the plain features. This is switched before its parameters are."""
    if second.method.has_stages:
        switch = partial(replace, **vars(on_plain_features(second)) | tuning_fields(first))
        return _Setting("features", "plain", f"{second.method.title}'s", switch)
    of_stages = tuple(item for item in first.parameters if not item[0].startswith(CLASSIFIER_PREFIX))
    model = replace(first, parameters=of_stages, preprocessing=second.preprocessing)
    model = with_parameters(model, {CLASSIFIER_PREFIX + path: value for path, value in second.parameters})
    return _Setting("features", f"{first.method.title}'s", "plain", lambda _: model)


def _with_classifiers_value(path: str, value: Any, model: ModelSpec) -> ModelSpec:
    return with_parameters(model, {(CLASSIFIER_PREFIX if model.method.has_stages else "") + path: value})


def _differing_arguments(first: ModelSpec, second: ModelSpec) -> list[_Setting] | None:
    """Return None for estimators of two classes. A part of one class in both is taken apart into its arguments."""
    estimators = [model.method.estimator(USUAL_WIDTH) for model in (first, second)]
    ours, theirs = (
        arguments_of(e) | dict(model.parameters) for e, model in zip(estimators, (first, second), strict=True)
    )
    steps = [[name for name, _ in each.pop("steps", ())] for each in (ours, theirs)]
    if type(estimators[0]) is not type(estimators[1]) or steps[0] != steps[1]:
        return None
    paths: list[str] = []
    for path in sorted(ours.keys() & theirs.keys(), key=lambda path: (path.count("__"), list(ours).index(path))):
        is_taken_apart = hasattr(ours[path], "get_params") and type(ours[path]) is type(theirs[path])
        is_within_another = any(path.startswith(f"{other}__") for other in paths)
        if not (is_taken_apart or is_within_another or _are_equal(ours[path], theirs[path])):
            paths.append(path)
    last_names = [path.rpartition("__")[2] for path in paths]

    def setting(path: str, name: str) -> _Setting:
        within = RULE_PREFIX if path == PARTITION else f"{path}__"
        values = {
            each: ours[each] for each in (path, *(each for each, _ in first.parameters if each.startswith(within)))
        }

        def switch(model: ModelSpec) -> ModelSpec:
            kept = tuple(item for item in model.parameters if not item[0].startswith(within))
            return with_parameters(replace(model, parameters=kept), values)

        return _Setting(name if last_names.count(name) == 1 else path, ours[path], theirs[path], switch)

    return list(map(setting, paths, last_names))


def _are_equal(one: Any, other: Any) -> bool:
    """A rule or a stage that was passed twice has two fingerprints, so the objects themselves are compared."""
    if isinstance(one, Strategy) and isinstance(other, Strategy):  # their own parameters are settings by themselves
        return getattr(one.rule, "func", one.rule) is getattr(other.rule, "func", other.rule)
    one, other = (each.value if isinstance(each, UserPart) else each for each in (one, other))
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return bool(np.array_equal(one, other))
    return one is other or bool(one == other)

"""Studies along axes: what can be varied, a sweep of it, and a comparison under several conditions of the data."""

import inspect
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ucl._parameters import (
    AMBIGUOUS_SHARE,
    EPSILON,
    FALSE_CANDIDATES,
    FLIP,
    IMBALANCE,
    LABEL_PARAMETERS,
    NOISE,
    OVERLAP,
    SLIDERS,
    TRAIN_SIZE,
    Axis,
)  # fmt: skip
from ucl.experiments.study import Study, Variant, describe_place, source_of
from ucl.models.foreign import arguments_of
from ucl.stages.strategies import RULE_PREFIX
from ucl.trials.axes import are_cuts_crossed, maker_axes, maker_parameters, model_axes, value_in, with_maker_arguments
from ucl.trials.methods import USUAL_WIDTH
from ucl.trials.preparation import has_usual_candidates, is_generated
from ucl.trials.specs import (
    CANDIDATE_KINDS,
    WAYS_TO_COUNT,
    CandidateKind,
    Splits,
    path_of,
    values_of,
    with_parameters,
)  # fmt: skip
from ucl.trials.user_code import NAME_SEPARATOR, plain

ESTIMATOR_PREFIX = "model__"
"""Marks an estimator's argument whose name is also that of a setting of the data, such as p."""
CONDITIONS = "conditions"
"""The name of a study that compares several models at each place along its axes."""
_KIND = Axis("kind", "Kind of candidates", tuple(CandidateKind)[:3], titles=CANDIDATE_KINDS)
_OF_DATA = {each.name: each.axis for each in (*LABEL_PARAMETERS.values(), TRAIN_SIZE, IMBALANCE, OVERLAP)}
_OF_DATA[_KIND.name] = _KIND
_MOST_FALSE_CANDIDATES = 6
_MOST_NAMED = 4


def axes_for(start: Variant, splits: Splits) -> dict[str, Axis]:
    """Return all that has usual values to sweep, for this model on this data."""
    source = source_of(start, splits)
    names = list(LABEL_PARAMETERS) if has_usual_candidates(start.data, source) else []
    names += [TRAIN_SIZE.name] if source.train_size else []
    names += [IMBALANCE.name] if source.y is not None else []
    of_maker = {name: axis for name, axis in maker_axes(start.data).items() if axis.values}
    return model_axes(start.model) | {name: _OF_DATA[name] for name in names} | of_maker


def axis_called(start: Variant, name: str) -> Axis:
    """Return the axis of anything that can be swept. It has values if there are usual ones."""
    model, of_data = start.model, _OF_DATA | maker_axes(start.data)
    if name in of_data:
        return of_data[name]
    path = path_of(model, name.removeprefix(ESTIMATOR_PREFIX))
    if path not in values_of(model) and path not in arguments_of(model.method.estimator(USUAL_WIDTH)):
        known = dict.fromkeys([*model_axes(model), *of_data, *values_of(model)])
        raise ValueError(
            f"{name!r} can't be swept, since {model.title} has no such parameter. Choose from {', '.join(known)}."
        )
    for own, axis in model_axes(model).items():
        if path_of(model, own) == path:
            return replace(axis, name=name)
    is_logarithmic = name in SLIDERS and SLIDERS[name].axis.is_logarithmic
    return Axis(name, name.removeprefix(RULE_PREFIX), (), is_logarithmic=is_logarithmic)


def with_values(start: Variant, values: Mapping[str, Any]) -> Variant:
    """A parameter of the user's maker of candidates goes before anything else of its name."""
    of_maker = {name: value for name, value in values.items() if name in maker_parameters(start.data)}
    others = {name: value for name, value in values.items() if name not in of_maker}
    own = {name.removeprefix(ESTIMATOR_PREFIX): value for name, value in others.items() if name not in _OF_DATA}
    of_data = {name: plain(value) for name, value in others.items() if name in _OF_DATA}
    kind = CandidateKind(of_data.pop(_KIND.name)) if _KIND.name in of_data else None
    data = with_maker_arguments(start.data.with_changes(**of_data, candidate_kind=kind), of_maker)
    return replace(start, data=data, model=with_parameters(start.model, own))


def value_of(variant: Variant, splits: Splits, name: str) -> Any:
    """Return the variant's value of something that can be swept, as a table shows it."""
    if name in maker_parameters(variant.data):
        default = maker_parameters(variant.data)[name].default
        return None if default is inspect.Parameter.empty else plain(default)
    if name == _KIND.name:
        return variant.data.candidate_kind
    if name == FALSE_CANDIDATES.name:
        return min(variant.data.r, len(source_of(variant, splits).class_names) - 1)
    if name == TRAIN_SIZE.name:
        return variant.data.train_size or source_of(variant, splits).train_size
    if name in _OF_DATA:
        return getattr(variant.data, name)
    value = plain(value_in(variant.model, name.removeprefix(ESTIMATOR_PREFIX)))
    return value.removeprefix(NAME_SEPARATOR) if isinstance(value, str) else value  # a notebook's rule has no module


def usual_values(start: Variant, splits: Splits, name: str) -> list[Any]:
    """Return the axis's usual values that suit this data, with the present one; none if it has none."""
    usual, n_classes = axis_called(start, name).values, len(source_of(start, splits).class_names)
    values = {*usual, value_of(start, splits, name)} - {None} if usual else set()
    return list(in_order(each for each in values if name != FALSE_CANDIDATES.name or each < n_classes))


def in_order(values: Iterable[Any]) -> tuple[Any, ...]:
    """Return the distinct ones: numbers sorted, and then the others as they came."""
    return tuple(sorted(dict.fromkeys(values), key=lambda each: each if isinstance(each, int | float) else math.inf))


def one_experiment(start: Variant, names: Collection[str]) -> Variant:
    """Return the variant from which these can vary without changing anything else.

    r, ε and q exclude each other, and the last two exclude look-alikes.
    """
    ways = [name for name in WAYS_TO_COUNT if name in names and name not in maker_parameters(start.data)]
    if len(ways) > 1:
        raise ValueError("r, ε and q are different ways to make candidates, so two of them can't vary together.")
    if not ways:
        return start
    usual: dict[str, Any] = {"epsilon": None, "q": None, "r": 1, "look_alike": False}
    kept = [ways[0], "look_alike"] if ways == [FALSE_CANDIDATES.name] else ways
    return replace(start, data=replace(start.data, **{name: usual[name] for name in usual if name not in kept}))


def check_sweep(start: Variant, splits: Splits, values: Mapping[str, Collection[Any]]) -> None:
    """Refuse a sweep along which something else would change too, or nothing would."""
    if lacking := [name for name, tried in values.items() if not len(tried)]:
        raise ValueError(f"There are no usual values for {lacking[0]}. List some.")
    source = source_of(start, splits)
    values = {n: v for n, v in values.items() if n not in maker_parameters(start.data)}
    if one_experiment(start, values) != start:
        raise ValueError(
            "ε and q each make candidates by their own rule, so they can't go with r or look-alikes. Leave one out."
        )
    if not has_usual_candidates(start.data, source) and (made := values.keys() & {*LABEL_PARAMETERS, _KIND.name}):
        raise ValueError(f"{source.name} has its own candidates, so {made.pop()} can't vary. Sweep another parameter.")
    if IMBALANCE.name in values and source.y is None:
        raise ValueError(
            f"{source.name} has no true labels, so it can't be given a long tail. Sweep another parameter."
        )
    if OVERLAP.name in values and start.source is not None:
        raise ValueError(f"{source.name} is not generated, so its overlap can't vary. Sweep another parameter.")
    if max(values.get(FALSE_CANDIDATES.name, ()), default=0) >= len(source.class_names):
        raise ValueError(f"{source.name} has {len(source.class_names)} classes, so r must stay below that.")
    if TRAIN_SIZE.name in values and not source.train_size:
        raise ValueError(f"{source.name} is cross-validated, so its training size can't vary. Give it one first.")


def sweep(
    starts: Sequence[Variant], values: Mapping[str, Sequence[Any] | None], splits: Splits, measure: str = ""
) -> Study:
    """Try every combination of the values, or with None of the usual ones.

    One model is measured from the place that is nearest to its start. Several are compared at each place.
    """
    if len({start.name for start in starts}) > 1:
        tried = {name: usual_values(starts[0], splits, name) if own is None else own for name, own in values.items()}
        for start in starts:
            check_sweep(start, splits, tried)
        axes = [replace(axis_called(starts[0], name), values=tuple(own)) for name, own in tried.items()]
        return across_conditions(Study(starts, "", measure, splits, name=CONDITIONS), axes)
    variants, crossed, axes = [], [], [axis_called(starts[0], name) for name in values]
    for start in starts:
        tried = {name: usual_values(start, splits, name) if given is None else given for name, given in values.items()}
        check_sweep(start, splits, tried)
        at_places = {}
        for combination in product(*tried.values()):
            moved = with_values(start, dict(zip(tried, combination, strict=True)))
            place = tuple(value_of(moved, splits, name) for name in values)
            if are_cuts_crossed(moved.model):
                crossed.append(describe_place(axes, place))
            else:
                at_places[place] = replace(moved, name=name_of_place(values, place), place=place)
        own = along_axes(at_places.values())
        base = nearest(own, [value_of(start, splits, name) for name in values])
        variants += [replace(variant, base=base) for variant in own]
    study = Study(variants, variants[0].base if variants else "", measure, splits, axes=with_values_of(axes, variants))
    return replace(study, name="sweep" if len(axes) == 1 else "grid", caveats=_left_out(list(dict.fromkeys(crossed))))


def _left_out(crossed: Sequence[str]) -> list[str]:
    which = "; ".join(crossed) if len(crossed) <= _MOST_NAMED else f"{len(crossed)} combinations"
    return [f"Left out, since τl can't be above τh: {which}."] if crossed else []


def along_axes(variants: Collection[Variant]) -> list[Variant]:
    """Sort variants by their places."""
    orders = [in_order(values) for values in zip(*(variant.place for variant in variants), strict=True)]
    return sorted(variants, key=lambda variant: list(map(tuple.index, orders, variant.place)))


def nearest(variants: Sequence[Variant], place: Sequence[Any]) -> str:
    """Return the name of the first variant that has as many of these values as any."""
    shared = [sum(ours == theirs for ours, theirs in zip(each.place, place, strict=True)) for each in variants]
    return variants[shared.index(max(shared))].name if variants else ""


def name_of_place(names: Iterable[str], place: Sequence[Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in zip(names, place, strict=True))


def with_values_of(axes: Sequence[Axis], variants: Sequence[Variant]) -> list[Axis]:
    """Return the axes with the values at which these variants lie."""
    return [replace(axis, values=in_order(each.place[at] for each in variants)) for at, axis in enumerate(axes)]


def condition_axes(start: Variant, splits: Splits) -> dict[str, Axis]:
    """Return the conditions of the data that can be changed, each with a few values."""
    source, axes = source_of(start, splits), []
    if has_usual_candidates(start.data, source):
        most = min(len(source.class_names) - 2, _MOST_FALSE_CANDIDATES)
        if most > 1:
            axes.append(replace(FALSE_CANDIDATES.axis, values=tuple(sorted({1, 2, min(4, most), most}))))
        axes += [_KIND, replace(NOISE.axis, values=(0.0, 0.1, 0.2, 0.4))]
        axes.append(replace(AMBIGUOUS_SHARE.axis, values=(0.3, 0.5, 0.7, 1.0)))
        axes += [replace(each.axis, values=(0.1, 0.3, 0.5, 0.7)) for each in (FLIP, EPSILON)]
    if source.y is not None:
        axes.append(IMBALANCE.axis)
    if source.train_size:
        axes.append(TRAIN_SIZE.axis)
    if start.source is None and is_generated(start.data.dataset):
        axes.append(OVERLAP.axis)
    return {axis.name: axis for axis in axes}


def can_go_with(name: str, other: str) -> bool:
    """Return whether two conditions can vary together."""
    ways, pair = set(WAYS_TO_COUNT), {name, other}
    return name != other and not (pair <= ways or (_KIND.name in pair and pair & {EPSILON.name, FLIP.name}))


def across_conditions(study: Study, axes: Sequence[Axis]) -> Study:
    """Repeat a comparison at each place along the axes.

    A fixed partner is one false candidate. So it has no cell with more, and sets r to 1 unless r is an axis too.
    """
    names, variants, crossed = [axis.name for axis in axes], [], []
    has_one = _KIND.name in names and FALSE_CANDIDATES.name not in names
    has_datasets = len({variant.group for variant in study.variants}) > 1
    for variant, tried in product(study.variants, product(*(axis.values for axis in axes))):
        values = dict(zip(names, tried, strict=True)) | ({"r": 1} if has_one else {})
        moved = with_values(one_experiment(variant, names), values)
        place = tuple(value_of(moved, study.splits, name) for name in names)
        group = ", ".join([variant.group] * has_datasets + [describe_place(axes, place)])
        if are_cuts_crossed(moved.model):
            crossed.append(describe_place(axes, place))
        elif values.get(_KIND.name) != CandidateKind.PARTNER or values["r"] == 1:
            variants.append(replace(moved, place=place, group=group))
    caveats = ["Every cell has one false candidate, since a fixed partner can't have more."] if has_one else []
    caveats += _left_out(list(dict.fromkeys(crossed)))
    return replace(
        study, variants=variants, axes=with_values_of(axes, variants), caveats=[*study.caveats, *caveats], details=()
    )

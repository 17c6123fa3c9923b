"""Studies along axes: what can be varied, a sweep of it, and a comparison under several conditions of the data."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from ucl._parameters import (
    AMBIGUOUS_SHARE,
    EPSILON,
    FALSE_CANDIDATES,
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
from ucl.trials.axes import are_cuts_crossed, model_axes, value_in
from ucl.trials.methods import USUAL_WIDTH
from ucl.trials.preparation import has_usual_candidates
from ucl.trials.sources import is_generated
from ucl.trials.specs import (
    CANDIDATE_KINDS,
    CandidateKind,
    Splits,
    path_of,
    values_of,
    with_parameters,
)  # fmt: skip
from ucl.trials.user_code import NAME_SEPARATOR, plain

ESTIMATOR_PREFIX = "model__"
"""Marks an estimator's argument whose name is also that of a setting of the data, such as p."""
_OF_DATA = {parameter.name: parameter.axis for parameter in (*LABEL_PARAMETERS.values(), TRAIN_SIZE)}
_KIND = Axis("kind", "Kind of candidates", tuple(CandidateKind), titles=CANDIDATE_KINDS)
_MOST_FALSE_CANDIDATES = 6
_MOST_NAMED = 4


def axes_for(start: Variant, splits: Splits) -> dict[str, Axis]:
    """Return all that has usual values to sweep, for this model on this data."""
    source = source_of(start, splits)
    names = list(LABEL_PARAMETERS) if has_usual_candidates(start.data, source) else []
    names += [TRAIN_SIZE.name] if source.train_size else []
    return model_axes(start.model) | {name: _OF_DATA[name] for name in names}


def axis_called(start: Variant, name: str) -> Axis:
    """Return the axis of anything that can be swept. It has values if there are usual ones."""
    model = start.model
    if name in _OF_DATA:
        return _OF_DATA[name]
    path = path_of(model, name.removeprefix(ESTIMATOR_PREFIX))
    if path not in values_of(model) and path not in arguments_of(model.method.estimator(USUAL_WIDTH)):
        known = dict.fromkeys([*model_axes(model), *_OF_DATA, *values_of(model)])
        raise ValueError(
            f"{name!r} can't be swept, since {model.title} has no such parameter. Choose from {', '.join(known)}."
        )
    for own, axis in model_axes(model).items():
        if path_of(model, own) == path:
            return replace(axis, name=name)
    is_logarithmic = name in SLIDERS and SLIDERS[name].axis.is_logarithmic
    return Axis(name, name.removeprefix(RULE_PREFIX), (), is_logarithmic=is_logarithmic)


def with_values(start: Variant, values: Mapping[str, Any]) -> Variant:
    own = {name.removeprefix(ESTIMATOR_PREFIX): value for name, value in values.items() if name not in _OF_DATA}
    data = start.data.with_changes(**{name: plain(value) for name, value in values.items() if name in _OF_DATA})
    return replace(start, data=data, model=with_parameters(start.model, own))


def value_of(variant: Variant, splits: Splits, name: str) -> Any:
    """Return the variant's value of something that can be swept, as a table shows it."""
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
    """Return the variant from which these can vary without changing anything else: ε excludes r and look-alikes."""
    if FALSE_CANDIDATES.name in names and EPSILON.name in names:
        raise ValueError("r and ε are two different ways to make candidates, so they can't vary together.")
    if FALSE_CANDIDATES.name in names:
        return replace(start, data=start.data.with_changes(epsilon=None))
    return replace(start, data=start.data.with_changes(r=1, look_alike=False)) if EPSILON.name in names else start


def check_sweep(start: Variant, splits: Splits, values: Mapping[str, Collection[Any]]) -> None:
    """Refuse a sweep along which something else would change too, or nothing would."""
    source = source_of(start, splits)
    if one_experiment(start, values) != start:
        raise ValueError(
            "ε makes one false candidate by its own rule, so it can't go with r or look-alikes. Leave one out."
        )
    if not has_usual_candidates(start.data, source) and set(values) & set(LABEL_PARAMETERS):
        raise ValueError(f"{source.name} has its own candidates, so p, r, ε and η can't vary. Sweep another parameter.")
    if max(values.get(FALSE_CANDIDATES.name, ()), default=0) >= len(source.class_names):
        raise ValueError(f"{source.name} has {len(source.class_names)} classes, so r must stay below that.")
    if TRAIN_SIZE.name in values and not source.train_size:
        raise ValueError(f"{source.name} is cross-validated, so its training size can't vary. Give it one first.")
    if lacking := [name for name, tried in values.items() if not len(tried)]:
        raise ValueError(f"There are no usual values for {lacking[0]}. List some.")


def sweep(
    starts: Sequence[Variant], values: Mapping[str, Sequence[Any] | None], splits: Splits, measure: str = ""
) -> Study:
    """Try every combination of the values, or with None of the usual ones. The reference is nearest to the start."""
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
    if source.train_size:
        axes.append(TRAIN_SIZE.axis)
    if start.source is None and is_generated(start.data.dataset):
        axes.append(OVERLAP.axis)
    return {axis.name: axis for axis in axes}


def across_conditions(study: Study, axes: Sequence[Axis]) -> Study:
    """Repeat a comparison on one dataset under each combination of these conditions of the data.

    A fixed partner is one false candidate. So it has no cell with more, and sets r to 1 unless r is an axis too.
    """
    names, variants = [axis.name for axis in axes], []
    has_one = _KIND.name in names and FALSE_CANDIDATES.name not in names
    for variant, place in product(study.variants, product(*(axis.values for axis in axes))):
        changes = dict(zip(names, place, strict=True)) | ({"r": 1} if has_one else {})
        kind = changes.pop(_KIND.name, None)
        if kind is not CandidateKind.PARTNER or changes["r"] == 1:
            data = one_experiment(variant, names).data.with_changes(**changes, candidate_kind=kind)
            variants.append(replace(variant, data=data, place=place, group=describe_place(axes, place)))
    caveats = ["Every cell has one false candidate, since a fixed partner can't have more."] if has_one else []
    return replace(study, variants=variants, axes=axes, caveats=[*study.caveats, *caveats], details=())

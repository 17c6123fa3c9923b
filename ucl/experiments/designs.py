"""The kinds of study. Each is a function that builds a `Study`, and nothing after it asks which one it was.

Most take `starts`: a variant for each dataset, whose model is the one to vary. The sweeps are in sweeping.py.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd

from ucl._parameters import (
    RHO,
    Axis,
)  # fmt: skip
from ucl.datasets.record import Dataset
from ucl.experiments.results import Results, measure_of
from ucl.experiments.study import Study, Variant, bases_of, source_of
from ucl.experiments.sweeping import across_conditions
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy, is_oracle
from ucl.trials.axes import value_in
from ucl.trials.methods import PAPERS_METHOD
from ucl.trials.preparation import for_an_experiment, is_generated, usual_r
from ucl.trials.settings import describe_setting
from ucl.trials.specs import (
    PARTITION,
    DataSpec,
    ModelSpec,
    Splits,
    on_plain_features,
    strategy_of,
    with_own_ridge,
    with_parameters,
)  # fmt: skip
from ucl.trials.user_code import plain

PLAIN_FEATURES = "plain"
"""The name of an ablation's control, which is the classifier without UCL."""
PAPERS_SETUP = (
    "In the paper's set-up only UCL gets rows of unit length, and the others are standardized. That favours UCL."
)
_SIZE = ("effective_parameters", "features")
COMPARISON: dict[str, Any] = {"question": "Which method is best", "details": ["seconds"]}
ABLATION: dict[str, Any] = {
    "name": "ablation",
    "question": "Which parts of the method earn their place",
    "details": _SIZE,
}


def _as(start: Variant, name: str, title: str, model: ModelSpec) -> Variant:
    return replace(start, name=name, title=title, model=model)


def starts_on(names: Sequence[Any], sources: Sequence[Dataset], data: DataSpec, has_usual_r: bool) -> list[Variant]:
    """Return a start for each dataset: its name or file among `names`, opened as one of `sources`."""
    generated = [source for name, source in zip(names, sources, strict=True) if is_generated(name)]
    starts = []
    for source in for_an_experiment(sources):
        r = usual_r(source.name) if has_usual_r and data.uses_r else data.r
        own = None if source in generated else source
        starts.append(Variant("start", replace(data, dataset=source.name, r=r), ModelSpec(), source=own))
        if data.imbalance != DataSpec.imbalance and source.y is None:
            raise ValueError(
                f"{source.name} has no true labels, so it can't be given a long tail. Leave imbalance out."
            )
    if not starts:
        raise ValueError("There is nothing to run. Give at least one dataset.")
    return starts


def of_model(starts: Iterable[Variant], model: ModelSpec, title: str = "") -> list[Variant]:
    return [_as(start, model.name, title or model.title, model) for start in starts]


def comparison(
    starts: Sequence[Variant], models: Mapping[str, ModelSpec], splits: Splits, reference: str = "",
    papers_setup: bool = False, titles: Mapping[str, str] | None = None,
) -> Study:  # fmt: skip
    """Compare models, given by their names."""
    variants = []
    for start, (name, model) in product(starts, models.items()):
        if papers_setup:
            model = replace(model, preprocessing="unit" if model.method.has_stages else "standardize")
        variants.append(_as(start, name, (titles or {}).get(name, model.title), model))
    return Study(variants, reference, "", splits, caveats=[PAPERS_SETUP] if papers_setup else [], **COMPARISON)


def with_strategy(start: Variant, strategy: Strategy) -> Variant:
    """A strategy that the model has already keeps the values of its own parameters."""
    is_own = plain(strategy_of(start.model)) == strategy.name
    model = start.model if is_own else with_parameters(start.model, {PARTITION: strategy})
    return _as(start, strategy.name, strategy.title, model)


def ablation(
    starts: Sequence[Variant],
    strategies: Iterable[Strategy],
    splits: Splits,
    others: Mapping[str, ModelSpec] | None = None,
) -> Study:
    """Try P/U/N and the strategies; then the classifier on the plain features, as the control; and any `others`.

    The oracle is left out on data without true labels.
    """
    variants, distinct = [], {strategy.name: strategy for strategy in (PAPERS_STRATEGY, *strategies)}
    for start in starts:
        control = _as(start, PLAIN_FEATURES, "Plain features", on_plain_features(start.model))
        has_truth = start.data.truth and source_of(start, splits).y is not None
        variants += [with_strategy(start, each) for each in distinct.values() if has_truth or not is_oracle(each)]
        variants += [control, *_without_each_switch(control)]
        variants += [_as(start, name, model.title, model) for name, model in (others or {}).items()]
    return Study(variants, PAPERS_STRATEGY.name, "", splits, **ABLATION)


def switch_ablation(on_ucl: Variant, splits: Splits) -> Study:
    """Try a classifier whole, with each of its switches off, and on UCL's features, as `on_ucl` has it."""
    model = on_plain_features(on_ucl.model)
    whole = _as(on_ucl, model.method.name, model.method.title, model)
    with_features = _as(on_ucl, on_ucl.model.name, f"{whole.title} on UCL's features", on_ucl.model)
    return Study([whole, *_without_each_switch(whole), with_features], whole.name, "", splits, **ABLATION)


def _without_each_switch(whole: Variant) -> list[Variant]:
    names = [switch.name for switch in whole.model.method.switches if value_in(whole.model, switch.name)]
    titles = {name: f"{whole.title}, {describe_setting(name, False)}" for name in names}
    return [
        _as(whole, f"no-{name.replace('_', '-')}", title, with_parameters(whole.model, {name: False}))
        for name, title in titles.items()
    ]


def ladder(whole: Variant, splits: Splits) -> Study:
    """Go from the plain features to those of a model with UCL's stages, one change at a time."""
    model, own = whole.model, whole.model
    if model.method.switches and model.method.classifier == PAPERS_METHOD.classifier:
        own = with_parameters(model, {switch.name: False for switch in model.method.switches})
    shared = with_parameters(own, {PARTITION: "none"})
    steps = {
        on_plain_features(model): "the plain features",
        with_parameters(shared, {RHO.name: RHO.high}): "distances to all rows",
        shared: "shared prototypes",
        own: "each class's own prototypes",
    }
    steps.setdefault(model, f"what {model.method.title} adds")
    titles = list(steps.values())
    variants = [
        replace(_as(whole, title, title, step), base=base)
        for (step, title), base in zip(steps.items(), ["", *titles], strict=False)
    ]
    return Study(variants, "", "", splits, name="ladder", question="Which step changes the score", details=_SIZE[:1])


def lead_grid(start: Variant, leader: Strategy, rival: Strategy, axes: Sequence[Axis], splits: Splits) -> Study:
    question = f"When is {leader.title} ahead of {rival.title}"
    pair = [with_strategy(start, rival), with_strategy(start, leader)]
    return across_conditions(Study(pair, "", "", splits, name="ablation", question=question), axes)


def checks(results: Results, table: pd.DataFrame) -> Study | None:
    """Run each clear difference in a table of `differences` again, on fairer terms; None if none can be made fairer.

    A strategy's lead is often only more prototypes, or more smoothing at the one ridge that all sides share.
    """
    study, variants = results.study, {}
    terms = {"the same number of prototypes": _with_equal_prototypes, "each side's own ridge": _with_own_ridges}
    for (group, fairer), row in product(terms.items(), table[table["is_clear"]].to_dict("records")):
        variant, base = study.variants[row["position"]], study.variants[bases_of(study)[row["position"]] or 0]
        ours, theirs = fairer(variant.model, base.model)
        if (ours, theirs) != (variant.model, base.model):
            where = f" ({variant.group})" if table["group"].nunique() > 1 else ""
            for side, model, at_first in ((base, theirs, None), (variant, ours, row["change"])):
                checked = _as(side, side.name + where, side.title + where, model)
                variants[group, checked.name] = replace(
                    checked, group=group, place=(), base=base.name + where, at_first=at_first
                )
    if not variants:
        return None
    checking = Study(list(variants.values()), "", measure_of(results), study.splits, caveats=study.caveats)
    return replace(checking, name="checks", question="How much of each clear difference remains on fairer terms")


def _with_equal_prototypes(model: ModelSpec, base: ModelSpec) -> tuple[ModelSpec, ModelSpec]:
    """P/U/N sets the number, so it stays as it is."""
    strategies = [strategy_of(each) for each in (model, base)]
    if not all(strategies) or strategies[0] == strategies[1]:
        return model, base
    ours, theirs = (replace(each, equal_prototypes=strategy_of(each) != PAPERS_STRATEGY.name) for each in (model, base))
    return ours, theirs


def _with_own_ridges(model: ModelSpec, base: ModelSpec) -> tuple[ModelSpec, ModelSpec]:
    """Only where both have a ridge can one that they share favour either."""
    if not all(each.method.has_ridge and not each.tuning for each in (model, base)):
        return model, base
    return with_own_ridge(model), with_own_ridge(base)

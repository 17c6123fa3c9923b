"""The methods that a command was given: built-in names, and the user's estimators and rules."""

import json
from collections.abc import Sequence
from typing import Any

import click

from ucl._parameters import N_NEIGHBORS, SLIDERS
from ucl.cli.options import is_reference, read_partition, value_type
from ucl.stages.strategies import STRATEGIES, Strategy
from ucl.trials.methods import METHODS, PAPERS_METHOD, Method
from ucl.trials.settings import Settings, can_be_ablated, model_for, settings_of, with_stages
from ucl.trials.specs import PARTITION, DataSpec, ModelSpec
from ucl.trials.user_code import UserPart, UserStrategy

Chosen = Method | Strategy | UserPart


def read_methods(names: Sequence[str]) -> list[Chosen]:
    """Return them in the order given, since the first is the reference."""
    from ucl.plugins import load_user_code

    chosen: dict[str, Chosen] = {}
    for name in names:
        if is_reference(name):
            if not (rivals := load_user_code([name]).rivals):
                raise click.UsageError(f"{name} makes candidates, and is no method. Pass it to --make-candidates.")
            chosen |= rivals
        elif name.lower() in METHODS:
            chosen[name.lower()] = METHODS[name.lower()]
        elif name != "all":
            raise click.UsageError(
                f"No method is called {name!r}. Choose from {', '.join(METHODS)} or all, "
                "or name your own as MODULE:NAME."
            )
    if "all" in names:
        chosen = {**METHODS, **chosen}
    return list(chosen.values())


def to_ablate(
    settings: Settings, chosen: list[Chosen], wanted: Sequence[str]
) -> tuple[ModelSpec, list[Strategy], dict[str, ModelSpec]]:
    """Return the model whose partition is replaced, the strategies to try, and the user's estimators by name."""
    methods = [each for each in chosen if isinstance(each, Method)]
    built_in = [each for each in methods if not each.fingerprint] or [PAPERS_METHOD]
    if len(built_in) > 1 or not can_be_ablated(built_in[0].name):
        raise click.UsageError("--ablation needs one method that can use UCL's features: ucl, ucl-plus or jury.")
    rules = [rule for rule in (*chosen, settings.partition) if isinstance(rule, UserStrategy)]
    strategies = [*(each for name, each in STRATEGIES.items() if name in wanted or not wanted), *rules]
    estimators = {each.name: model_for(settings, each) for each in methods if each.fingerprint}
    return with_stages(settings.with_changes(method=built_in[0].name)).model, strategies, estimators


def checked_values(name: str, listed: list[Any], model: ModelSpec) -> list[Any] | None:
    """Hold a parameter's values to the range of its flag. If none are listed, None stands for the usual ones."""
    if name == PARTITION and model.method.has_stages:
        return [read_partition(None, None, str(value)) for value in listed] or None
    if name in SLIDERS and name in (*vars(DataSpec()), *settings_of(model.method)):
        return [value_type(name).convert(str(value), None, None) for value in listed] or None
    return listed or None


def read_values(text: str) -> tuple[str, list[Any]]:
    """NAME=V1,V2,… Each value is a number, true or false if it reads as one, and otherwise text."""
    name, _, values = text.partition("=")
    name = {N_NEIGHBORS.symbol: N_NEIGHBORS.name}.get(name, name.replace("-", "_"))
    return name, list(dict.fromkeys(_read_value(value) for value in values.split(",") if value))


def _read_value(text: str) -> Any:
    try:
        return json.loads(text.lower())
    except ValueError:
        try:
            return float(text)
        except ValueError:
            return text

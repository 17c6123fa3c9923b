"""The methods that a command was given: built-in names, and the user's estimators and rules."""

import json
from collections.abc import Sequence
from typing import Any

import click

from ucl._parameters import N_NEIGHBORS
from ucl.cli.options import is_reference
from ucl.experiments.setup import designs
from ucl.experiments.setup.known_methods import METHODS, PAPERS_METHOD, Method
from ucl.experiments.setup.methods import can_be_ablated
from ucl.experiments.setup.settings import Settings, UserPart
from ucl.experiments.setup.user_code import UserCode, UserMethod, UserStrategy
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy

Chosen = str | Method | Strategy | UserPart


def read_methods(names: Sequence[str]) -> list[Chosen]:
    """In the order given, since the first is the reference."""
    from ucl.experiments.setup.user_modules import load_user_code

    chosen: dict[str, Chosen] = {}
    for name in names:
        if is_reference(name):
            if not (rivals := load_user_code([name]).rivals):
                raise click.UsageError(f"{name} makes candidates, and is no method. Pass it to --make-candidates.")
            chosen |= rivals
        elif name.lower() in METHODS:
            chosen[name.lower()] = name.lower()
        elif name != "all":
            raise click.UsageError(
                f"No method is called {name!r}. Choose from {', '.join(METHODS)} or all, "
                "or name your own as MODULE:NAME."
            )
    if "all" in names:
        chosen = {name: name for name in METHODS} | chosen
    return list(chosen.values())


def ablation_runs(
    settings: Settings, chosen: list[Chosen], wanted: Sequence[str], has_truth: bool
) -> list[designs.Run]:
    built_in = [name for name in chosen if isinstance(name, str)] or [PAPERS_METHOD.name]
    if len(built_in) > 1 or not can_be_ablated(built_in[0]):
        raise click.UsageError("--ablation needs one method that can use UCL's features: ucl, ucl-plus or jury.")
    rules = {rule.name: rule for rule in (*chosen, settings.partition) if isinstance(rule, UserStrategy)}
    strategies = designs.ablation_strategies(has_truth, UserCode(strategies=tuple(rules.values())))
    if unusable := set(wanted) - {strategy.name for strategy in strategies}:
        raise click.UsageError(f"{unusable.pop()} needs true labels, which the data lacks. Leave it out.")
    if wanted:
        strategies = [each for each in strategies if each.name in (PAPERS_STRATEGY.name, *wanted, *rules)]
    estimators = [method for method in chosen if isinstance(method, UserMethod)]
    return designs.ablation(settings.with_changes(method=built_in[0]), strategies, estimators)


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

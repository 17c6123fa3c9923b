"""The names, arguments and flags that programs were written against."""

import dataclasses
import inspect
import json
from importlib import import_module

import click
import pytest

from ucl import UCL, UCLPlus
from ucl.cli import main


@pytest.fixture(scope="module", params=["released", "released/f13b3e6", "released/87d8a49"])
def interface(shared, request):
    return json.loads((shared / request.param / "interface.json").read_text(encoding="utf-8"))


def imported(path):
    module, name = path.rsplit(".", 1)
    assert name in import_module(module).__all__
    return getattr(import_module(module), name)


def test_arguments_keep_their_names_and_positions_and_new_ones_are_optional(interface):
    signatures = {path: names for path, names in interface.items() if " " not in path}
    assert len(signatures) >= 15
    for path, released in signatures.items():
        parameters = inspect.signature(imported(path)).parameters
        by_position = [name for name, parameter in parameters.items() if parameter.kind < parameter.KEYWORD_ONLY]
        assert set(released) <= set(parameters) and by_position == released[: len(by_position)], path
        added = [parameter for name, parameter in parameters.items() if name not in released]
        assert all(new.default is not new.empty and new.kind is new.KEYWORD_ONLY for new in added), path


def test_methods_remain(interface):
    classes = {path.removesuffix(" methods"): names for path, names in interface.items() if path.endswith(" methods")}
    assert len(classes) >= 13
    for path, released in classes.items():
        cls = imported(path)
        fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
        assert set(released) <= {*dir(cls), *fields}, path


def test_flags_remain(interface):
    commands = {path.removeprefix("ucl "): flags for path, flags in interface.items() if path.startswith("ucl ")}
    assert len(commands) >= 6
    for name, released in commands.items():
        command = main.commands[name] if name else main
        flags = {
            flag
            for option in command.get_params(click.Context(command))
            for flag in option.opts + option.secondary_opts
        }
        assert set(released) <= flags, name


@pytest.mark.parametrize("estimator", [UCL, UCLPlus])
def test_the_defaults_are_the_papers(estimator):
    released = {"n_neighbors": 10, "sigma": 1, "beta": 0.95, "tau_high": 0.6, "tau_low": 0.2, "alpha": 0.5, "rho": 0.2}
    released |= {"partition": "pun", "clustering": "spectral", "classifier": None, "solver": "auto", "random_state": 0}
    assert released.items() <= estimator().get_params().items()

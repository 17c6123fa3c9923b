"""Every public name is documented in numpydoc's form, and its example runs."""

import doctest
import inspect
import re
from importlib import import_module

import pytest
from numpydoc.docscrape import NumpyDocString

PACKAGES = [import_module(name) for name in ("ucl", "ucl.datasets", "ucl.stages", "ucl.experiments", "ucl.plot")]
PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in PACKAGES
    for name in package.__all__
    if callable(getattr(package, name))
}
METHODS = {
    method.__qualname__: method
    for cls in filter(inspect.isclass, PUBLIC.values())
    for name, method in inspect.getmembers(cls, inspect.isfunction)
    if not name.startswith("_") and method.__module__.startswith("ucl.")
}


def sections(thing):
    return NumpyDocString(inspect.getdoc(thing))


@pytest.mark.parametrize("name", PUBLIC)
def test_it_has_a_reference_and_an_example_that_runs(name):
    assert sections(PUBLIC[name])["References"]
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("name", [name for name in PUBLIC | METHODS if name != "ucl.stages.Region"])
def test_every_parameter_has_its_type_and_its_true_default(name):
    thing = (PUBLIC | METHODS)[name]
    documented = sections(thing)
    parameters = {key: value for key, value in inspect.signature(thing).parameters.items() if key != "self"}
    entries = documented["Parameters"] or documented["Attributes"]
    assert [entry.name.lstrip("*") for entry in entries] == list(parameters)
    assert documented["Returns"] or inspect.isclass(thing)
    for entry in entries + documented["Attributes"] + documented["Returns"]:
        assert entry.type
        assert entry.desc
        assert "shape" in entry.type or not re.search("array", entry.type), entry
    for entry in documented["Parameters"]:
        default = parameters[entry.name.lstrip("*")].default
        if default is not inspect.Parameter.empty and not entry.type.endswith("optional"):
            assert entry.type.replace('"', "'").endswith(f"default={default!r}"), entry

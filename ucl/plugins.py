"""Importing the estimators and rules that someone names on the command line."""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import joblib

from ucl._runtime.local_modules import describe_error, local_modules
from ucl.models.foreign import is_estimator
from ucl.stages.strategies import STRATEGIES, Strategy, as_strategy
from ucl.trials.methods import Method, user_method
from ucl.trials.user_code import (
    NAME_SEPARATOR,
    UserCode,
    UserPart,
    UserStrategy,
    user_strategy,
)

_PARTS_BY_PARAMETERS: dict[tuple[str, ...], str] = {("X", "candidates"): "disambiguator", ("X", "y"): "candidate_maker"}


@dataclass(frozen=True)
class _Member:
    module: ModuleType
    attribute: str
    value: Any

    @property
    def name(self) -> str:
        return f"{self.module.__name__}{NAME_SEPARATOR}{self.attribute}"

    @property
    def title(self) -> str:
        """With its module, so that it can't pass for a built-in one."""
        title = self.value.title if isinstance(self.value, Strategy) else self.attribute
        return f"{title} ({self.module.__name__})"


def load_user_code(references: Iterable[str]) -> UserCode:
    """Each reference is a module or a .py file, alone for all that it offers, or followed by :name for one."""
    members = {member.name: member for reference in references for member in _members(reference)}.values()
    parts = {member.name: _as_part(setting, member) for member in members if (setting := _setting_for(member.value))}
    others = [member for member in members if member.name not in parts]
    return UserCode(
        tuple(_as_method(member) for member in others if is_estimator(member.value)),
        tuple(_as_strategy(member) for member in others if not is_estimator(member.value)),
        tuple(parts.values()),
    )


def load_part(setting: str, reference: str) -> UserPart:
    """Return the one thing that the reference names, or that its module offers for this setting."""
    members = _members(reference)
    if len(members) > 1:
        members = [member for member in members if _setting_for(member.value) == setting]
    if len(members) != 1:
        raise ValueError(f"{reference} has {len(members)} things that could serve here. Name one, as in module:name.")
    return _as_part(setting, members[0])


def _setting_for(value: Any) -> str:
    """Return the setting that this would be a value of, if it is neither a method nor a rule."""
    if hasattr(value, "fit_predict"):
        return "clustering"
    with suppress(TypeError, ValueError):  # it is not callable, or has no signature
        return (
            ""
            if inspect.isclass(value)
            else _PARTS_BY_PARAMETERS.get(tuple(inspect.signature(value).parameters)[:2], "")
        )
    return ""


def _members(reference: str) -> list[_Member]:
    place, separator, attribute = reference.rpartition(NAME_SEPARATOR)
    if separator and attribute.isidentifier():
        module = _import(place)
        if not hasattr(module, attribute):
            offered = ", ".join(member.attribute for member in _offered_by(module)) or "no estimator or rule"
            raise ValueError(f"{module.__name__} has nothing called {attribute!r}. It has {offered}.")
        return [_Member(module, attribute, getattr(module, attribute))]
    members = _offered_by(_import(reference))
    if not members:
        raise ValueError(
            f"{reference} has no class with fit and predict, and no function whose first parameter is called "
            f"confidence. Add one, or name yours as {reference}:NAME."
        )
    return members


def _import(place: str) -> ModuleType:
    """A module is looked for in the current folder first, as `python -m` does."""
    file = Path(place).resolve() if place.endswith(".py") else None
    if file is not None and not file.is_file():
        raise ValueError(f"There is no file {place}. Check the path.")
    folder, name = (Path.cwd(), place) if file is None else (file.parent, file.stem)
    while file is not None and (folder / "__init__.py").is_file():  # a file in a package may import its siblings
        folder, name = folder.parent, f"{folder.name}.{name}"
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        module = import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise ValueError(f"There is no module {name!r}. Run this in its folder, or give its .py file.") from error
        raise ValueError(f"Importing {name} failed. {describe_error(error)}. Mend that, and run this again.") from error
    wanted = file or folder / f"{name}.py"
    if wanted.is_file() and Path(getattr(module, "__file__", None) or "").resolve() != wanted.resolve():
        raise ValueError(f"Another module is already called {name!r}. Rename {wanted.name}.")
    return module


def _offered_by(module: ModuleType) -> list[_Member]:
    """The names in its `__all__`; or else its public estimators, rules and stages, less the ones that it imports."""
    if hasattr(module, "__all__"):
        return [_Member(module, name, getattr(module, name)) for name in module.__all__]

    def is_offered(value: Any) -> bool:
        is_definition = inspect.isclass(value) or inspect.isfunction(value)
        is_imported = is_definition and not f"{value.__module__}.".startswith(f"{module.__name__}.")
        is_built_in = any(value is strategy for strategy in STRATEGIES.values())
        return not (is_imported or is_built_in) and bool(
            is_estimator(value) or _looks_like_a_rule(value) or _setting_for(value)
        )

    public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    members = [_Member(module, name, value) for name, value in public.items() if is_offered(value)]
    # A class that needs arguments is there for the module's own instances.
    return [member for member in members if not (inspect.isclass(member.value) and not _accepts(member.value, 0))]


def _looks_like_a_rule(value: Any) -> bool:
    if isinstance(value, Strategy):
        return True
    with suppress(TypeError, ValueError):  # it is not callable, or has no signature
        return list(inspect.signature(value).parameters)[:1] == ["confidence"] and _accepts(value, 2, partly=True)
    return False


def _accepts(function: Any, n_arguments: int, partly: bool = False) -> bool:
    signature = inspect.signature(function)
    try:
        (signature.bind_partial if partly else signature.bind)(*[None] * n_arguments)
    except TypeError:
        return False
    return True


def _instance(member: _Member) -> Any:
    try:
        return member.value() if inspect.isclass(member.value) else member.value
    except Exception as error:
        raise ValueError(
            f"{member.name} can't be made without arguments. {describe_error(error)}. "
            f"Make one in the module, as in `mine = {member.attribute}(…)`, and name that."
        ) from error


def _as_part(setting: str, member: _Member) -> UserPart:
    value = _instance(member)
    return UserPart(setting, member.name, member.title, value, _fingerprint(member, value))


def _as_method(member: _Member) -> Method:
    estimator = _instance(member)
    return user_method(estimator, member.name, member.title, _fingerprint(member, estimator))


def _as_strategy(member: _Member) -> UserStrategy:
    value = member.value
    is_rule = callable(value) and not inspect.isclass(value) and _accepts(value, 2, partly=True)
    if not (is_rule or isinstance(value, Strategy)):
        raise ValueError(
            f"{member.name} is neither an estimator, which has fit and predict, nor a rule(confidence, candidates). "
            "Name one of those."
        )
    return user_strategy(as_strategy(value), member.name, member.title, _fingerprint(member, value))


def _fingerprint(member: _Member, value: Any) -> str:
    """Changes with its arguments, its file, or a file that was imported from beside it; so an edit is fitted anew."""
    package = sys.modules[member.module.__name__.partition(".")[0]]
    state = hashlib.sha256(f"{member.name} {getattr(package, '__version__', '')}".encode())
    if member.module.__file__:
        file = Path(member.module.__file__)
        depth = member.module.__name__.count(".") + (file.stem == "__init__")
        for path in sorted({file, *(path for path in local_modules() if path.is_relative_to(file.parents[depth]))}):
            state.update(path.read_bytes())
    with suppress(pickle.PicklingError, TypeError, AttributeError):  # a lambda, say, which the source then covers
        state.update(str(joblib.hash(value)).encode())
    return state.hexdigest()

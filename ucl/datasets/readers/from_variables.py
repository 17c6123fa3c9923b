"""From the named arrays of a .mat or .npz file to a dataset."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.array_files import MatlabObject
from ucl.datasets.readers.folds import number_folds
from ucl.datasets.readers.headings import ADDED_CHECK, ADDED_COLUMNS, role_of_heading, squeezed
from ucl.datasets.readers.label_arrays import (
    as_array,
    as_numbers,
    indicator,
    per_row,
    read_answers,
    read_truth,
    vote_counts,
)
from ucl.datasets.readers.marks import marks_in_arrays
from ucl.datasets.readers.options import Question, ReadOptions, Role, having, listed, single
from ucl.datasets.readers.reading import Reading
from ucl.datasets.record import UNKNOWN, Dataset

Variables = Mapping[str, Any]
_SPLIT = re.compile(r"^(train|test)(?:ing)?|(train|test)$")
_TEST_ROWS = re.compile(r"(te|test)(idx|ind|index|indices)")


def dataset_from_variables(variables: Variables, name: str, options: ReadOptions) -> Dataset:
    chosen = options.roles_for(variables)
    roles = {variable: _role(variable) for variable in variables} | chosen
    stated = {variable: str(role) for variable, role in roles.items()}
    try:
        if options.groups:
            raise DatasetError("Coarse labels need a table. In arrays, mark each of their classes as a candidate.")
        parts = {side: {v: role for v, role in roles.items() if _side(v) == side} for side in ("", "train", "test")}
        if Role.FEATURE in parts["train"].values() and Role.FEATURE in parts["test"].values():
            train = _read_part(variables, parts["train"], name, options)
            data = _join(train, _read_part(variables, parts["test"], name, options, train))
        else:
            data = _read_part(variables, roles, name, options)
        _ask_about_truth(variables, [name for name in having(roles, Role.IGNORE) if name not in chosen], data)
        data = _with_class_names(data, _class_names(variables))
        numbers = _class_numbers(variables, roles, data)
        marks = marks_in_arrays(variables, roles, len(data.X), numbers)
    except DatasetError as error:
        error.roles = stated
        raise
    options = replace(options, roles={variable: stated[variable] for variable in chosen}, has_spare_roles=False)
    reading = Reading(options, has_all_candidates=data.reading is None, class_numbers=numbers, **marks._asdict())
    return replace(data, roles=stated, reading=reading)


def _ask_about_truth(variables: Variables, unused: list[str], data: Dataset) -> None:
    """A variable of any name that picks one of each row's candidates could be the true labels."""
    if data.y is not None or data.candidates is None:
        return
    for name in [name for name in unused if name not in ADDED_COLUMNS]:
        y = None
        with suppress(DatasetError):
            y = read_truth(name, per_row(name, variables[name], len(data.X)), data.candidates, None, ()).get("y")
        if y is not None and len(set(y)) > 1 and data.candidates[np.arange(len(y)), y].mean() > 0.95:
            ways = {"It has the true labels": "label", "Leave it out": "ignore"}
            replies = {title: {"roles": {name: role}} for title, role in ways.items()}
            raise Question.between(f"{name!r} picks one of each row's candidates.", replies)


def rows_from_variables(variables: Variables, name: str, like: Dataset, options: ReadOptions) -> Dataset:
    X = _features(variables, {variable: _role(variable) for variable in variables} | options.roles_for(variables))
    if like.X.shape[1] not in X.shape:
        raise DatasetError(
            f"Its features are {X.shape[0]}×{X.shape[1]}, but the training data has {like.X.shape[1]}. "
            "Give it the same."
        )
    X = X if X.shape[1] == like.X.shape[1] else X.T
    return Dataset(name=name, X=X, class_names=like.class_names, feature_names=like.feature_names)


def _short_name(variable: str) -> str:
    return squeezed(variable.rpartition(".")[2])


def _side(variable: str) -> str:
    matches = (_SPLIT.search(squeezed(part)) for part in reversed(variable.split(".")))
    return next((match[1] or match[2] for match in matches if match), "")


def _role(variable: str) -> Role:
    name = _short_name(variable)
    if variable == ADDED_CHECK:
        return Role.CHECKED
    if name in ("votes", "votecounts"):
        return Role.VOTE_COUNT
    if name == "answers":
        return Role.VOTE
    if _TEST_ROWS.fullmatch(name) or name in ("indices", "cvindices"):
        return Role.FOLD
    name = _SPLIT.sub("", name)
    if name in ("x", "data", "fea", "feature", "features", "instances"):
        return Role.FEATURE
    role = Role.LABEL if name in ("y", "gnd") else role_of_heading(name)
    return role if role in (Role.CANDIDATES, Role.LABEL, Role.FOLD) else Role.IGNORE


def _features(variables: Variables, roles: Mapping[str, Role]) -> FloatArray:
    variable = single(roles, Role.FEATURE)
    if variable is None:
        raise DatasetError(
            f"None of its variables ({listed(variables)}) is named 'data' or 'X'. Rename one, or set the roles."
            + _unreadable(variables)
        )
    X = as_numbers(variable, variables[variable])
    return X[:, None] if X.ndim == 1 else X


def _unreadable(variables: Variables) -> str:
    return "".join(f" {value.refusal(name)}" for name, value in variables.items() if isinstance(value, MatlabObject))


def _read_part(
    variables: Variables, roles: Mapping[str, Role], name: str, options: ReadOptions, train: Dataset | None = None
) -> Dataset:
    wanted = (Role.CANDIDATES, Role.VOTE_COUNT, Role.VOTE, Role.LABEL, Role.FOLD)
    candidate_name, votes_name, answers_name, label_name, fold_name = (single(roles, role) for role in wanted)
    if (voted := answers_name or votes_name) and Role.FEATURE not in roles.values():
        X = np.empty((max(as_array(voted, variables[voted]).shape), 0))
    else:
        X = _features(variables, roles)
    first = candidate_name or voted or label_name
    if first is None:
        raise DatasetError(
            f"None of its variables ({listed(variables)}) is named 'partial_target', 'candidates', 'target' or 'y'. "
            "Rename one, or set the roles." + _unreadable(variables)
        )
    X, notes = _orient(X, first, as_array(first, variables[first]))
    votes = vote_counts(votes_name, per_row(votes_name, variables[votes_name], len(X))) if votes_name else None
    answers = None
    if answers_name:
        answers = read_answers(answers_name, per_row(answers_name, variables[answers_name], len(X)))
        limits.check_classes(len(X), n_classes := max(len(_class_names(variables)), answers.labels.max(initial=0) + 1))
        votes = answers.counts(n_classes)
    candidates = None if votes is None else votes > 0
    if candidate_name:
        candidates = indicator(candidate_name, per_row(candidate_name, variables[candidate_name], len(X)))
        if votes is not None and votes.shape != candidates.shape:
            raise DatasetError(
                f"{votes_name!r} and {candidate_name!r} differ in their classes. Match them, or ignore one."
            )
    found: dict[str, Any] = {
        "class_names": tuple(f"class {j + 1}" for j in range(0 if candidates is None else candidates.shape[1]))
    }
    if label_name:
        found |= read_truth(
            label_name, per_row(label_name, variables[label_name], len(X)), candidates, train, _class_names(variables)
        )
    if candidates is not None and (is_empty := ~candidates.any(axis=1)).any():
        if not options.unlabelled:
            raise Question.about_empty_rows(int(is_empty.argmax()) + 1, is_empty.sum())
        labels = found.get("y", np.full(len(X), UNKNOWN))[is_empty, None]
        candidates[is_empty] = (labels == UNKNOWN) | (labels == np.arange(candidates.shape[1]))
        notes.append(f"{is_empty.sum():,} row(s) have no candidate, and count as unlabelled.")
        found["reading"] = Reading(options, has_all_candidates=False)
    if fold_name:
        found["folds"] = _folds(fold_name, variables[fold_name], len(X))
        notes.append(f"The folds come from {fold_name!r}.")
    features = tuple(f"feature {j + 1}" for j in range(X.shape[1]))
    return Dataset(
        name=name,
        X=X,
        candidates=candidates,
        votes=votes,
        answers=answers,
        feature_names=features,
        notes=tuple(notes),
        **found,
    )


def _orient(X: FloatArray, name: str, labels: np.ndarray) -> tuple[FloatArray, list[str]]:
    """The labels' longer side counts the samples; turn X to match."""
    n_rows = max(labels.shape)
    if n_rows not in X.shape:
        raise DatasetError(
            f"The features have {X.shape[0]} rows (and {X.shape[1]} columns), but {name!r} describes {n_rows}. "
            "Save both for the same samples."
        )
    notes = (
        [] if X.shape[0] == n_rows else ["The features were stored with one column per sample, and were transposed."]
    )
    if X.shape[0] == X.shape[1]:
        notes.append("The feature matrix is square; its rows were taken as the samples.")
    X = X if X.shape[0] == n_rows else X.T
    limits.check_shape(*X.shape)
    return np.ascontiguousarray(X), notes


def _folds(name: str, value: Any, n_rows: int) -> IntArray:
    """One fold number a row; or, for each fold, a list or a mask of its test rows."""
    if isinstance(value, list) and value and np.ndim(value[0]):
        tests = [as_numbers(name, part).ravel() for part in value]
    else:
        array = as_numbers(name, value)
        if array.shape == (n_rows,) and not _TEST_ROWS.fullmatch(_short_name(name)):
            return number_folds([str(number) for number in array])
        tests = [array] if array.ndim == 1 else list(array if array.shape[0] <= array.shape[1] else array.T)
    tests = [
        np.flatnonzero(test) + 1.0 if len(test) == n_rows and np.isin(test, (0, 1)).all() else test for test in tests
    ]
    every = np.concatenate(tests)
    start = 0 if (every == 0).sum() == 1 and not (every == n_rows).any() else 1
    rows = every[every >= start] - start  # MATLAB pads unequal folds with zeros
    if not np.isin(rows, np.arange(n_rows)).all() or len(np.unique(rows)) < len(rows):
        raise DatasetError(
            f"The test rows in {name!r} overlap or are out of range. Correct them, or ignore that variable."
        )
    folds = np.full(n_rows, -1)
    for fold, test in enumerate(tests):
        folds[test[test >= start].astype(int) - start] = fold
    return number_folds([str(fold) for fold in folds])


def _join(train: Dataset, test: Dataset) -> Dataset:
    """One dataset whose only fold is the test part."""
    sizes = [(part.X.shape[1], len(part.class_names)) for part in (train, test)]
    if sizes[0] != sizes[1] or (train.label_sets is None) != (test.label_sets is None):
        raise DatasetError(
            f"Its training and test parts differ in (features, classes): {sizes[0]} and {sizes[1]}. Match them."
        )

    def stacked(field: str, gap: Any, shape: tuple[int, ...]) -> Any:
        arrays = [getattr(part, field) for part in (train, test)]
        if arrays[0] is None and (field == "candidates" or arrays[1] is None):
            return None
        filled = (np.full((len(part.X), *shape), gap) for part in (train, test))
        return np.concatenate([gaps if array is None else array for array, gaps in zip(arrays, filled, strict=True)])

    return replace(
        train,
        X=np.vstack([train.X, test.X]),
        # Test rows get every class: their true label must not pose as a candidate set.
        candidates=stacked("candidates", True, (len(train.class_names),)),
        y=stacked("y", UNKNOWN, ()),
        votes=stacked("votes", 0, (len(train.class_names),)),
        answers=None,
        label_sets=stacked("label_sets", False, (len(train.class_names),)),
        folds=np.repeat([-1, 0], [len(train.X), len(test.X)]),
        notes=(*train.notes, f"It comes split: {len(train.X):,} rows to train on and {len(test.X):,} to score on."),
    )


def _class_names(variables: Variables) -> tuple[str, ...]:
    for variable, value in variables.items():
        if _short_name(variable) in ("classnames", "labelnames", "targetnames") and not isinstance(value, MatlabObject):
            names = tuple(str(name).strip() for name in as_array(variable, value).ravel())
            if len(set(names)) == len(names):
                return names
    return ()


def _with_class_names(data: Dataset, names: tuple[str, ...]) -> Dataset:
    if len(names) == len(data.class_names):
        return replace(data, class_names=names)
    note = f"Its {len(names)} class names are not used, since the labels have {len(data.class_names)} classes."
    return replace(data, notes=(*data.notes, note)) if names else data


def _class_numbers(variables: Variables, roles: Mapping[str, Role], data: Dataset) -> tuple[float, ...]:
    """Return the number that the file's labels give each class. Without such labels, the classes count from 1."""
    classes = np.arange(len(data.class_names))
    name = next((name for name in having(roles, Role.LABEL) if _side(name) != "test"), None)
    labels = np.squeeze(as_array(name, variables[name])) if name else np.array("")
    if data.y is None or labels.ndim != 1 or labels.dtype.kind not in "iuf":
        return tuple(classes + 1.0)
    number_of = dict(zip(data.y.tolist(), labels.tolist(), strict=False))
    number_of.pop(UNKNOWN, None)
    if len(number_of) == len(classes):
        return tuple(float(number_of[label]) for label in classes)
    return tuple(classes + (0.0 if all(number == label for label, number in number_of.items()) else 1.0))

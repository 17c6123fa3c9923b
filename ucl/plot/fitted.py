"""A user's fitted model beside her data: which rows it saw, what its classes are called, and where the rows lie."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.datasets.readers.dispatch import read_dataset
from ucl.datasets.record import UNKNOWN, Dataset, take_rows
from ucl.embedding.layout_store import known_layout
from ucl.embedding.layouts import Layout, LayoutKind, layout_key, principal_plane
from ucl.embedding.umap_layout import umap_layout
from ucl.figures.canvas import Canvas
from ucl.models.foreign import final_step
from ucl.models.ucl import UCL
from ucl.panels.canvases import canvas_of
from ucl.trials.preparation import preprocess, preprocessing_steps, resolve_preprocessing

_LAYOUTS = ("auto", "pca", "umap")
_TOLERANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Any
    """The classifier within any pipeline."""
    pool: Dataset
    """All of the user's rows, with the model's classes in the model's order."""
    trained_on: IntArray
    layout: Layout

    @classmethod
    def of(cls, model: Any, data: Any, rows: Any, layout: Any, needs_stages: bool = True) -> "Fitted":
        last, name = final_step(model), type(final_step(model)).__name__
        if needs_stages and not isinstance(last, UCL):
            raise ValueError(
                f"{name} has none of UCL's stages to draw. Pass a fitted UCL, or a pipeline that ends in one."
            )
        check_is_fitted(last)
        if not hasattr(last, "confidence_"):
            raise ValueError(f"{name} keeps no confidences of its training rows. Pass a fitted UCL or Jury.")
        pool = _with_classes_of(last, _as_dataset(data, model))
        trained_on = np.arange(len(pool.X))[slice(None) if rows is None else rows]
        if trained_on.shape != (n_fitted := len(last.confidence_),):
            raise ValueError(
                f"The model was fitted on {n_fitted:,} rows, but {trained_on.size:,} are given. Pass the rows that it "
                "was fitted on, or say which they are with rows=."
            )
        return cls(last, pool, trained_on, _layout_of(pool, layout))

    @property
    def data(self) -> Dataset:
        """The training rows, with the candidates that the model saw."""
        rows = take_rows(self.pool, self.trained_on)
        seen = self.model._candidates if isinstance(self.model, UCL) else rows.candidates
        return replace(rows, candidates=self.model.confidence_ > 0 if seen is None else seen)

    def canvas(self, focus: int | None = None) -> Canvas:
        layout = replace(self.layout, points=self.layout.points[self.trained_on])
        return replace(canvas_of(self.data, layout), focus=focus)

    def column_of(self, label: Any) -> int:
        names = self.pool.class_names
        if isinstance(label, str) and label in names:
            return names.index(label)
        if isinstance(label, Integral) and 0 <= int(label) < len(names):
            return int(label)
        raise ValueError(
            f"There is no class {label!r}. Give a number under {len(names)}, or a name such as {names[0]!r}."
        )


def as_classified(model: Any, X: FloatArray) -> Any:
    """Return rows as the classifier within any pipelines and fitted searches gets them."""
    headings = getattr(model, "feature_names_in_", None)
    return _through_pipeline(model, X if headings is None else pd.DataFrame(X, columns=headings))


def _through_pipeline(model: Any, rows: Any) -> Any:
    if isinstance(model, Pipeline):
        return _through_pipeline(model[-1], model[:-1].transform(rows) if len(model) > 1 else rows)
    return _through_pipeline(model.best_estimator_, rows) if hasattr(model, "best_estimator_") else rows


def check_units(model: Any, fitted: Fitted) -> None:
    """Refuse rows that are scaled otherwise than in training. A prototype is its members' mean, which shows that."""
    members = fitted.trained_on[fitted.model._prototypes.by_class[0].members[0]]
    rows = as_classified(model, fitted.pool.X[members])
    mean, centre = (_dense(each).mean(axis=0) for each in (rows, fitted.model.prototypes_[0][:1]))
    if mean.shape != centre.shape or np.linalg.norm(mean - centre) > _TOLERANCE * np.abs(_dense(rows)).max():
        raise ValueError(
            "These are not the rows that the model was fitted on, or they are scaled otherwise. Pass them as the model "
            "takes them, or put the scaling in a pipeline with it."
        )


def _dense(rows: Any) -> FloatArray:
    return np.asarray(rows.toarray() if sparse.issparse(rows) else rows, dtype=float)


def _as_dataset(data: Any, model: Any) -> Dataset:
    if isinstance(data, pd.DataFrame) and data.shape[1] != getattr(model, "n_features_in_", None):
        return read_dataset(data)
    if isinstance(data, Dataset):
        return replace(data, X=np.asarray(data.X, dtype=float))
    try:
        X = _dense(data)
    except (TypeError, ValueError) as error:
        raise ValueError("data must be a Dataset, its DataFrame, or the features as numbers.") from error
    if X.ndim != 2:
        raise ValueError(f"The features must have a row for each sample; got the shape {X.shape}.")
    return Dataset(name="data", X=X, class_names=())


def _with_classes_of(model: Any, data: Dataset) -> Dataset:
    """The model may know its classes by name, by the data's numbers, or only as columns."""
    n_classes, own = model.confidence_.shape[1], list(data.class_names)
    headings = getattr(getattr(model, "_classes", None), "names", None)
    labels = np.asarray(getattr(model, "classes_", range(n_classes)) if headings is None else headings).tolist()
    are_numbers = all(isinstance(label, int) and 0 <= label < len(own) for label in labels)
    names = [own[label] if are_numbers else str(label) for label in labels]
    if names == own:
        return data
    columns = np.array([*(names.index(name) if name in names else UNKNOWN for name in own), UNKNOWN])
    y = None if data.y is None else columns[data.y]
    return replace(data, class_names=tuple(names), y=y, candidates=None, votes=None, answers=None, label_sets=None)


def _layout_of(data: Dataset, wanted: Any) -> Layout:
    if not isinstance(wanted, str):
        points: FloatArray = np.asarray(wanted, dtype=float)
        if points.shape != (len(data.X), 2) or not np.isfinite(points).all():
            raise ValueError(f"layout must have two numbers for each of the {len(data.X):,} rows; got {points.shape}.")
        return Layout(points, LayoutKind.GIVEN, "")
    if wanted not in _LAYOUTS:
        raise ValueError(f"layout must be one of {', '.join(map(repr, _LAYOUTS))}, or an array; got {wanted!r}.")
    known = known_layout(data.X, layout_key(data.X, resolve_preprocessing("auto", data)))
    if known is not None and wanted in ("auto", known.kind.name.lower()):
        return known
    (X,) = preprocess(preprocessing_steps("auto", data), data.X)
    return (
        Layout(umap_layout(X), LayoutKind.UMAP, "")
        if wanted == "umap"
        else Layout(principal_plane(X), LayoutKind.PCA, "")
    )

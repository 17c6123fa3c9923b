"""The canvases that maps are drawn on: the rows' places and pictures, with the visitor's selection."""

from dataclasses import replace
from functools import partial

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._runtime.environment import cached
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import Dataset, content_key
from ucl.embedding.layouts import Layout, layout_key
from ucl.experiments.setup.methods import method_of, with_stages
from ucl.figures.canvas import Canvas, describe_rows
from ucl.figures.pictures import sheet_of, sheet_shape
from ucl.panels.view import View


def lay_out(view: View, data: Dataset, X: FloatArray, preprocessing: str, is_private: bool) -> Layout:
    """`X` is the data's rows after `preprocessing`. PCA stands in until UMAP is ready."""
    key = cached(("layout key", content_key(data), preprocessing), lambda: layout_key(data.X, preprocessing))
    layouts = view.host.layouts
    layout = layouts.get(data.X, X, key, view.host.visitor if is_private else None)
    if layout.is_pending:
        view.needs.watched.append((partial(layouts.is_pending, key), True))
    return layout


def canvas_of(data: Dataset, layout: Layout) -> Canvas:
    caption = f"{layout.title} until UMAP is ready" if layout.is_pending else layout.title
    return Canvas(layout.points, layout.key, caption, cached(("hover", content_key(data)), lambda: describe_rows(data)))


def pool_canvas(view: View) -> Canvas:
    """Return the canvas of all rows that are trained or tested on, without a selection."""
    pool = view.chosen_trial.pool
    return _canvas_of_rows(view, pool, np.arange(len(pool.X)))


def training_canvas(view: View) -> Canvas:
    """Return the canvas of the rows that the stages work on."""
    rows = view.chosen_trial.folds[0][0] if view.has_draws else np.arange(len(view.data.X))
    canvas = _with_group(view, _canvas_of_rows(view, view.data, rows), is_held_out=False)
    if view.sample is None or not method_of(with_stages(view.settings)).has_stages:
        return canvas
    graph = view.stages.graph
    weights = dict(zip(graph.neighbours[view.sample].tolist(), graph.weights[view.sample].tolist(), strict=True))
    return replace(canvas, sample=view.sample, neighbours=weights)


def held_out_canvas(view: View) -> Canvas:
    """Return the canvas of the rows that are tested."""
    return _with_group(view, pool_canvas(view), is_held_out=True) if view.has_draws else training_canvas(view)


def _canvas_of_rows(view: View, data: Dataset, rows_of_pool: IntArray) -> Canvas:
    """The whole pool is laid out, so that the map stays the same whichever rows are drawn for training."""
    trial, pool = view.chosen_trial, view.chosen_trial.pool
    layout = lay_out(view, pool, trial.preprocessed(pool), trial.preprocessing, view.settings.dataset not in CATALOG)
    canvas = canvas_of(data, replace(layout, points=layout.points[rows_of_pool]))
    if pool.images is None or canvas.hover is None:
        return canvas
    name = f"sheet-{content_key(view.source)}-{layout.key.removesuffix('-pca')}.webp"
    view.needs.files[name] = partial(cached, ("sheet", name), partial(sheet_of, pool.images))
    return replace(canvas, sheet={"name": name} | sheet_shape(pool.images)._asdict(), tiles=rows_of_pool)


def _with_group(view: View, canvas: Canvas, is_held_out: bool) -> Canvas:
    if view.group is None or view.group.is_held_out != is_held_out:
        return canvas
    return replace(canvas, group=np.isin(np.arange(len(canvas.points)), view.group.rows))

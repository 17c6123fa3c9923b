"""The canvases that maps are drawn on: the rows' places and pictures, with the visitor's selection."""

from dataclasses import replace
from functools import partial

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._runtime.environment import cached
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import Dataset, content_key
from ucl.embedding.layouts import Layout, layout_key, middles_of_classes
from ucl.figures.canvas import Canvas, ClassName, describe_rows
from ucl.figures.pictures import picture_of, sheet_of, sheet_shape
from ucl.panels.panel import View
from ucl.trials.settings import method_of, with_stages

_MOST_NAMES = 20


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
    hover = cached(("hover", content_key(data)), lambda: describe_rows(data))
    names = cached(("class names", content_key(data), layout.key), lambda: _class_names(data, layout.points))
    return Canvas(layout.points, layout.key, caption, hover, names=names)


def _class_names(data: Dataset, points: FloatArray) -> tuple[ClassName, ...]:
    """Name the largest classes, where their true labels are, or without those where they are offered most."""
    marks = data.candidates if data.y is None else data.y[:, None] == np.arange(len(data.class_names))
    if marks is None:
        return ()
    largest = np.argsort(-marks.sum(axis=0), kind="stable")[:_MOST_NAMES].tolist()
    middles = middles_of_classes(points, marks[:, largest])
    return tuple(ClassName(largest[at], data.class_names[largest[at]], row) for at, row in middles.items())


def pool_canvas(view: View) -> Canvas:
    """Return the canvas of all rows that are trained or tested on, without a selection."""
    pool = view.chosen_trial.pool
    return _canvas_of_rows(view, pool, np.arange(len(pool.X)))


def training_canvas(view: View) -> Canvas:
    """Return the canvas of the rows that the stages work on."""
    canvas = _canvas_of_rows(view, view.data, view.chosen_trial.rows_of_data)
    return _following(view, _with_group(view, canvas, is_held_out=False), view.sample)


def example_canvas(view: View) -> Canvas:
    """Return `training_canvas` for a map of the class in focus, which marks the example unless that is hidden."""
    canvas = replace(training_canvas(view), focus=view.focus)
    has_example = view.choices.intro and view.sample is None and view.item is None and view.group is None
    return _following(view, canvas, view.followed) if has_example else canvas


def sketch_canvas(view: View) -> Canvas:
    """Return the canvas of the rows that the stages work on, with only their places."""
    canvas = _canvas_of_rows(view, view.data, view.chosen_trial.rows_of_data)
    return Canvas(canvas.points, canvas.key, "", None, is_small=True)


def held_out_canvas(view: View) -> Canvas:
    """Return the canvas of the rows that are tested."""
    if not view.has_draws:
        return training_canvas(view)
    picture = "" if view.item is None else picture_of(view.chosen_trial.pool, view.item)
    return replace(_with_group(view, pool_canvas(view), is_held_out=True), sample=view.item, sample_picture=picture)


def _following(view: View, canvas: Canvas, row: int | None) -> Canvas:
    if row is None or not method_of(with_stages(view.settings)).has_stages:
        return canvas
    return replace(
        canvas, sample=row, neighbours=neighbour_weights(view, row), sample_picture=picture_of(view.data, row)
    )


def neighbour_weights(view: View, row: int) -> dict[int, float]:
    """Return the weight of each of a row's neighbours, nearest first."""
    graph = view.stages.graph
    return dict(zip(graph.neighbours[row].tolist(), graph.weights[row].tolist(), strict=True))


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

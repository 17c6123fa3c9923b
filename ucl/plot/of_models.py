"""Maps of what a fitted model's stages made of its training rows."""

from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import plotly.graph_objects as go

from ucl._numerics.distances import distances
from ucl.datasets.record import UNKNOWN, candidates_of, row_name
from ucl.embedding.layouts import LayoutKind
from ucl.figures import maps
from ucl.figures.classification import Rays, feature_bars, places_of, ray_map, score_bars
from ucl.figures.converting import Part, as_plotly
from ucl.figures.maps import graph_map
from ucl.panels.canvases import canvas_of
from ucl.plot.fitted import Fitted, as_classified, check_units


def confidences(model: Any, data: Any, label: int | str = 0, *, rows: Any = None, layout: Any = "auto") -> go.Figure:
    """Map how sure each training row is of one class.

    Parameters
    ----------
    model : estimator
        A fitted `UCL`, `UCLPlus` or `Jury`, or a pipeline that ends in one.
    data : Dataset, DataFrame or array-like of shape (n_samples, n_features)
        The rows that it was fitted on, scaled or not. A Dataset also gives names and true labels.
    label : int or str, default=0
        The class, by its column or its name.
    rows : array-like of shape (n_training_rows,), default=None
        Which of the rows it was fitted on, if not all: their numbers, a mask or a slice.
    layout : {"auto", "pca", "umap"} or array-like of shape (n_samples, 2), default="auto"
        Where the rows are drawn. "auto" is 2-D data itself, a built-in dataset's UMAP, and otherwise PCA.

    Returns
    -------
    plotly.graph_objects.Figure
        It holds its own points, and their names and texts for hovering.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 2–3.

    Examples
    --------
    >>> from ucl import UCL, plot
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> model = UCL().fit(data.X, make_partial(data.y))
    >>> plot.confidences(model, data, label="setosa").layout.title.text
    'Confidence in “setosa”'
    """
    fitted = Fitted.of(model, data, rows, layout, needs_stages=False)
    column = fitted.column_of(label)
    confidence, is_candidate = fitted.model.confidence_[:, column], candidates_of(fitted.data)[:, column]
    figure = maps.confidence_map(fitted.canvas(column), confidence, is_candidate)
    return as_plotly(f"Confidence in “{fitted.pool.class_names[column]}”", [Part(figure)])


def partitions(model: Any, data: Any, label: int | str = 0, *, rows: Any = None, layout: Any = "auto") -> go.Figure:
    """Map one class's positive, uncertain and negative rows.

    Parameters
    ----------
    model : estimator
        A fitted `UCL` or `UCLPlus`, or a pipeline that ends in one.
    data : Dataset, DataFrame or array-like of shape (n_samples, n_features)
        The rows that it was fitted on, scaled or not. A Dataset also gives names and true labels.
    label : int or str, default=0
        The class, by its column or its name.
    rows : array-like of shape (n_training_rows,), default=None
        Which of the rows it was fitted on, if not all: their numbers, a mask or a slice.
    layout : {"auto", "pca", "umap"} or array-like of shape (n_samples, 2), default="auto"
        Where the rows are drawn. "auto" is 2-D data itself, a built-in dataset's UMAP, and otherwise PCA.

    Returns
    -------
    plotly.graph_objects.Figure
        It holds its own points, and their names and texts for hovering.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 4.

    Examples
    --------
    >>> from ucl import UCL, plot
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> model = UCL().fit(data.X, make_partial(data.y))
    >>> sum(len(trace.x) for trace in plot.partitions(model, data).data)
    150
    """
    fitted = Fitted.of(model, data, rows, layout)
    column = fitted.column_of(label)
    figure = maps.partition_map(fitted.canvas(column), fitted.model.regions_[:, column])
    return as_plotly(f"The regions of “{fitted.pool.class_names[column]}”", [Part(figure)])


def prototypes(model: Any, data: Any, label: int | str = 0, *, rows: Any = None, layout: Any = "auto") -> go.Figure:
    """Map one class's prototypes, each on its most central member and sized by its number of members.

    Parameters
    ----------
    model : estimator
        A fitted `UCL` or `UCLPlus`, or a pipeline that ends in one.
    data : Dataset, DataFrame or array-like of shape (n_samples, n_features)
        The rows that it was fitted on, scaled or not. A Dataset also gives names and true labels.
    label : int or str, default=0
        The class, by its column or its name.
    rows : array-like of shape (n_training_rows,), default=None
        Which of the rows it was fitted on, if not all: their numbers, a mask or a slice.
    layout : {"auto", "pca", "umap"} or array-like of shape (n_samples, 2), default="auto"
        Where the rows are drawn. "auto" is 2-D data itself, a built-in dataset's UMAP, and otherwise PCA.

    Returns
    -------
    plotly.graph_objects.Figure
        It holds its own points, and their names and texts for hovering.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 5.

    Examples
    --------
    >>> from ucl import UCL, plot
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> model = UCL().fit(data.X, make_partial(data.y))
    >>> figure = plot.prototypes(model, data)
    >>> sum(len(trace.x) for trace in figure.data) == 150 + len(model.prototypes_[0])
    True
    """
    fitted = Fitted.of(model, data, rows, layout)
    column, last = fitted.column_of(label), fitted.model
    figure = maps.prototype_map(
        fitted.canvas(column), last.regions_[:, column], last._prototypes.by_class[column], last.alpha
    )
    return as_plotly(f"The prototypes of “{fitted.pool.class_names[column]}”", [Part(figure)])


def graph(model: Any, data: Any, *, rows: Any = None, layout: Any = "auto") -> go.Figure:
    """Map the neighbour graph. A thicker line has more weight, and with true labels those across classes stand out.

    Parameters
    ----------
    model : estimator
        A fitted `UCL` or `UCLPlus`, or a pipeline that ends in one.
    data : Dataset, DataFrame or array-like of shape (n_samples, n_features)
        The rows that it was fitted on, scaled or not. A Dataset also gives names and true labels.
    rows : array-like of shape (n_training_rows,), default=None
        Which of the rows it was fitted on, if not all: their numbers, a mask or a slice.
    layout : {"auto", "pca", "umap"} or array-like of shape (n_samples, 2), default="auto"
        Where the rows are drawn. "auto" is 2-D data itself, a built-in dataset's UMAP, and otherwise PCA.

    Returns
    -------
    plotly.graph_objects.Figure
        It holds its own points, and their names and texts for hovering.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 1.

    Examples
    --------
    >>> from ucl import UCL, plot
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> model = UCL().fit(data.X, make_partial(data.y))
    >>> plot.graph(model, data).layout.title.text
    'Each row and its 10 nearest'
    """
    fitted = Fitted.of(model, data, rows, layout)
    edges, seen = fitted.model._graph, fitted.data
    figure = graph_map(fitted.canvas(), edges, seen.y, seen.class_names)
    return as_plotly(f"Each row and its {edges.neighbours.shape[1]} nearest", [Part(figure)])


def classification(model: Any, data: Any, row: int = 0, *, rows: Any = None, layout: Any = "auto") -> go.Figure:
    """Show how one row gets its label: rays to the winning class's prototypes, their lengths, and all the scores.

    Here `data` must be in the units that `model` takes, since the row is put through it.

    Parameters
    ----------
    model : estimator
        A fitted `UCL` or `UCLPlus`, or a pipeline that ends in one.
    data : Dataset, DataFrame or array-like of shape (n_samples, n_features)
        The rows that it was fitted on. A Dataset also gives names and true labels.
    row : int, default=0
        The row of `data` to classify. It may be one that `rows` leaves out.
    rows : array-like of shape (n_training_rows,), default=None
        Which of the rows it was fitted on, if not all: their numbers, a mask or a slice.
    layout : {"auto", "pca", "umap"} or array-like of shape (n_samples, 2), default="auto"
        Where the rows are drawn. "auto" is 2-D data itself, a built-in dataset's UMAP, and otherwise PCA.

    Returns
    -------
    plotly.graph_objects.Figure
        It holds its own points, and their names and texts for hovering.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 6.

    Examples
    --------
    >>> from ucl import UCL, plot
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> model = UCL().fit(data.X, make_partial(data.y))
    >>> plot.classification(model, data, row=0).layout.title.text
    'Why row 1 is called “setosa”'
    """
    fitted = Fitted.of(model, data, rows, layout)
    pool, last, points = fitted.pool, fitted.model, fitted.layout.points
    if not (isinstance(row, Integral) and 0 <= row < len(pool.X)):
        raise ValueError(f"row must be a number from 0 to {len(pool.X) - 1:,}; got {row!r}.")
    X = as_classified(model, pool.X[[row]])
    check_units(model, fitted)
    scores = last.class_scores(X)[0]
    winner = int(scores.argmax())
    of_winner = last._prototypes.by_class[winner]
    lengths = last._rescaling.unit * last._map_rows(partial(_distances_to, of_winner.centres), X)[0]
    ends = places_of(of_winner, points[fitted.trained_on], fitted.layout.kind is LayoutKind.DATA)
    rays, canvas = Rays(ends, of_winner.regions, lengths, last.alpha), canvas_of(pool, fitted.layout)
    truth = None if pool.y is None or pool.y[row] == UNKNOWN else int(pool.y[row])
    parts = [
        Part(ray_map(replace(canvas, focus=winner), points[row], rays, ""), across=(0, 0.55)),
        Part(feature_bars(rays, lengths.max()), (0.68, 1), (0.58, 1)),
        Part(score_bars(scores, pool.class_names, truth), (0.68, 1), (0, 0.46)),
    ]
    return as_plotly(f"Why {row_name(pool, row)} is called “{pool.class_names[winner]}”", parts)


def _distances_to(centres: Any, X: Any) -> Any:
    return distances(X, centres)

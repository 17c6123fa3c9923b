"""Saving any of these figures for a paper."""

from os import PathLike
from pathlib import Path

import plotly.graph_objects as go

from ucl.figures.converting import FORMATS, for_print, write_figures


def save(figure: go.Figure, path: str | PathLike[str], *, wide: bool = False) -> Path:
    """Save a figure as a PDF or an SVG at the width of a paper's column, with 8-point type.

    The title is left out, since a paper has a caption. This needs the extra ``figures``, and Chrome or Chromium.

    Parameters
    ----------
    figure : plotly.graph_objects.Figure
        From any function of `ucl.plot`, or a `Finding`'s.
    path : str or path
        The file to write, which ends in .pdf or .svg.
    wide : bool, default=False
        Whether it spans both columns, which is 7 inches rather than 3.3.

    Returns
    -------
    Path
        The file.

    References
    ----------
    docs/paper.md goes from a rule to a compiled paper.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> figure = plot.sweep(experiments.sweep("ucl", {"rho": [0.1, 0.2]}, "iris", folds=2))
    >>> plot.save(figure, "rho.pdf")  # doctest: +SKIP
    """
    if Path(path).suffix[1:] not in FORMATS:
        raise ValueError(f"The file's name must end in .pdf or .svg; got {Path(path).name!r}.")
    write_figures({Path(path): for_print(figure, wide)})
    return Path(path)

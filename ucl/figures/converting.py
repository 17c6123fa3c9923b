"""From the dashboard's figures, which leave some of the painting to its scripts, to ones that Plotly draws alone."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from ucl.figures.style import Figure, Trace, escaped, figure

_N_WIDTHS = 4
_NOTE_WIDTH, _NOTE_HEIGHT = 100, 16
_HALO = "rgba(255,255,255,0.75)"
_WHOLE = (0.0, 1.0)
_GAP_ACROSS, _AXIS_HEIGHT = 0.3, 80
"""The room for a chart's ticks and titles: beside it as a share of its width, and beneath it in pixels."""


class Part(NamedTuple):
    """A figure, and the shares of the whole between which it stands."""

    figure: Figure
    across: tuple[float, float] = _WHOLE
    up: tuple[float, float] = _WHOLE


def in_a_grid(figures: Sequence[Figure], heights: Sequence[int], n_columns: int = 1) -> tuple[list[Part], int]:
    """Arrange charts in rows, each as high as its first chart's height in pixels. Return the whole height too."""
    rows, width = heights[::n_columns], 1 / (n_columns + _GAP_ACROSS * (n_columns - 1))
    tops = np.cumsum([0, *rows]) / (sum(rows) - _AXIS_HEIGHT)
    parts = []
    for position, chart in enumerate(figures):
        row, column = divmod(position, n_columns)
        left, bottom = column * width * (1 + _GAP_ACROSS), tops[row + 1] - _AXIS_HEIGHT / (sum(rows) - _AXIS_HEIGHT)
        if column:  # the first of its row names the measure
            chart = chart | {"layout": chart["layout"] | {"yaxis": chart["layout"]["yaxis"] | {"title": {}}}}
        parts.append(Part(chart, (left, min(left + width, 1)), (max(1 - bottom, 0), 1 - tops[row])))
    return parts, sum(rows)


def as_plotly(
    title: str, parts: Sequence[Part], height: int = 520, sentence: str = "", caveats: Sequence[str] = ()
) -> go.Figure:
    """The style is a template, so that `update_layout(template=…)` replaces it. Only the first part has a legend."""
    lines = [escaped(line) for note in (sentence, *caveats) for line in textwrap.wrap(note, _NOTE_WIDTH)]
    room = _NOTE_HEIGHT * len(lines)
    style = figure([])["layout"] | {
        "margin": {"l": 20, "r": 20, "t": 64 + room, "b": 30},
        "legend": {"orientation": "v", "itemsizing": "constant"},
        "title": {"x": 0, "xref": "container", "y": 1, "yanchor": "top", "pad": {"l": 20, "t": 14}},
    }
    first = parts[0].figure["layout"]
    heading = {"text": escaped(title), "subtitle": {"text": "<br>".join(lines), "font": {"size": 12}}}
    whole = go.Figure(layout={"template": {"layout": style}, "title": heading, "height": height + room})
    whole.update_layout(barmode=first.get("barmode", "overlay"), showlegend=first.get("showlegend", False))
    whole.update_layout(meta={"caveats": list(caveats)})
    if len(parts) > 1 or any("colorbar" in trace.get("marker", {}) for trace in parts[0].figure["data"]):
        whole.update_layout(legend={"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0})
    for number, part in enumerate(parts, start=1):
        _add(whole, part, "" if number == 1 else str(number))
    return whole


def _add(whole: go.Figure, part: Part, number: str) -> None:
    layout, x, y = part.figure["layout"], f"x{number}", f"y{number}"
    is_map = layout.get("meta", {}).get("map", False)
    for trace in chain.from_iterable(map(_drawable, part.figure["data"])):
        if "colorbar" in trace:
            trace["colorbar"] = trace["colorbar"] | {"y": part.up[1]}
        whole.add_trace(
            trace | {"xaxis": x, "yaxis": y} | ({"showlegend": False} if number or not trace["name"] else {})
        )
    for letter, other, domain in (("x", y, part.across), ("y", x, part.up)):
        axis = {name: value for name, value in layout[f"{letter}axis"].items() if name != "fixedrange"}
        whole.update_layout({f"{letter}axis{number}": axis | {"anchor": other, "domain": domain}})

    def placed(item: Trace) -> Trace:
        axes = {"xref": x, "yref": y}
        return item | {key: f"{axis} domain" if item.get(key) == "paper" else axis for key, axis in axes.items()}

    for shape in layout.get("shapes", ()):
        whole.add_shape(placed(shape))
    for note in layout.get("annotations", ()):
        whole.add_annotation(placed(note) | ({"bgcolor": _HALO} if is_map and "xref" not in note else {}))


def _drawable(trace: Trace) -> Iterator[Trace]:
    """Plotly gives a trace one width of line, so lines of many strengths become a trace for each of a few."""
    strengths = trace.get("meta", {}).get("strengths")
    bare = {name: value for name, value in trace.items() if name != "meta"}
    if strengths is None or not len(strengths):
        yield bare
        return
    strongest = strengths.max() or 1
    steps = np.maximum(np.ceil(_N_WIDTHS * strengths / strongest), 1)
    for step in np.unique(steps)[::-1]:
        is_drawn = np.repeat(steps == step, 3)  # each line has two ends and a gap
        line = bare["line"] | {"width": bare["line"]["width"] * strongest * step / _N_WIDTHS}
        legend = {"legendgroup": bare["name"], "showlegend": bool(bare["showlegend"] and step == steps.max())}
        yield bare | legend | {"x": bare["x"][is_drawn], "y": bare["y"][is_drawn], "line": line}

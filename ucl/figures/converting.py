"""Figures away from the dashboard: as ones that Plotly draws alone, and as PDF and SVG files for a paper.

The dashboard's figures leave some of the painting to its scripts. Kaleido draws the files, in an installed browser.
"""

import asyncio
import json
import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import fromstring

import numpy as np
import plotly.graph_objects as go

from ucl._formats.files import data_uri, write_atomically
from ucl.figures.style import Figure, Trace, escaped, figure

_N_WIDTHS = 4
_NOTE_WIDTH, _NOTE_HEIGHT = 100, 16
_HALO = "rgba(255,255,255,0.75)"
_WHOLE = (0.0, 1.0)
_GAP_ACROSS, _AXIS_HEIGHT = 0.3, 80
"""The room for a chart's ticks and titles: beside it as a share of its width, and beneath it in pixels."""
FORMATS = ("pdf", "svg")
_COLUMN, _PAGE = 320, 672
"""Widths in pixels, of which an inch has 96. The type is then about 8 points high."""
_FONT = {"family": "Helvetica, Arial, Liberation Sans, sans-serif", "size": 11.3, "color": "black"}
_LINE_HEIGHT, _LETTER_WIDTH = 15, 5.9
_LONGEST_TITLE, _PDF_MARGINS = 36, 20
_SHRINKING = 0.68
"""A printed chart's height, as a share of its height on a screen."""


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


def require_kaleido() -> None:
    if find_spec("kaleido") is None:
        raise ValueError('PDF and SVG need Kaleido. Install it with: pip install "kaleido>=1.2"')


def for_print(figure: go.Figure, is_wide: bool = False) -> go.Figure:
    """Return a copy at a column's or a page's width. Its title is left to the caption, but any caveat stays."""
    width, meta = _PAGE if is_wide else _COLUMN, figure.layout.meta if isinstance(figure.layout.meta, dict) else {}
    lines = [
        escaped(line) for each in meta.get("caveats", ()) for line in textwrap.wrap(each, int(width / _LETTER_WIDTH))
    ]
    heading, notes = figure.layout.template.layout.margin.t or 0, _LINE_HEIGHT * len(lines)
    printed, beneath = go.Figure(figure).update_layout(title=None), 42
    for axis in printed.select_xaxes():
        title = [line for part in (axis.title.text or "").split("<br>") for line in textwrap.wrap(part, _LONGEST_TITLE)]
        axis.title.text, beneath = "<br>".join(title), max(beneath, 27 + _LINE_HEIGHT * len(title))
    printed.update_layout(
        width=width,
        height=round(_SHRINKING * ((figure.layout.height or 450) - heading)) + 50 + notes,
        font=_FONT,
        margin={"l": 4, "r": 8, "t": 6, "b": beneath + notes + 4},
        legend={"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "itemsizing": "trace"},
    )
    if lines:
        place = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "xanchor": "right", "yanchor": "top"}
        printed.add_annotation(text="<br>".join(lines), align="left", showarrow=False, yshift=-beneath, **place)
    for update in (printed.update_xaxes, printed.update_yaxes):
        update(title_font=_FONT, linecolor="black", showline=True)
    if any(trace.type == "heatmap" for trace in printed.data):
        printed.update_traces(colorbar={"title": {"font": _FONT}, "ypad": 5}, selector={"type": "heatmap"})
        printed.update_xaxes(title_standoff=None)  # beneath a colour bar, Plotly would put the title on the axis
    return printed


def drawing_as_figure(svg: str) -> go.Figure:
    """Return a figure that holds an SVG drawing, which stays a drawing in a PDF."""
    width, height = (float(fromstring(svg).attrib[side].removesuffix("pt")) * 96 / 72 for side in ("width", "height"))
    image = {"source": data_uri("drawing.svg", svg.encode()), "x": 0, "y": 1, "sizex": 1, "sizey": 1}
    hidden, margin = {"visible": False}, dict.fromkeys("lrtb", 0)
    layout = {"images": [image], "xaxis": hidden, "yaxis": hidden, "margin": margin, "template": "none"}
    return go.Figure(layout=layout | {"width": round(width), "height": round(height)})


def _padded(figure: go.Figure) -> go.Figure:
    """Kaleido fits a PDF's figure between margins by its width alone, which would cut the foot off a low figure."""
    layout = figure.layout
    padding = math.ceil(_PDF_MARGINS * max(1 - layout.height / layout.width, 0)) + 2
    return go.Figure(figure).update_layout(height=layout.height + padding, margin_b=layout.margin.b + padding)


def write_figures(figures: Mapping[Path, go.Figure]) -> None:
    """Write each figure at its own size, in the format that its path ends in. One browser draws them all."""
    require_kaleido()
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    async def draw() -> None:
        async with kaleido.Kaleido(mathjax=False) as browser:  # MathJax would be fetched from the internet
            for path, each in figures.items():
                whole = json.loads((_padded(each) if path.suffix == ".pdf" else each).to_json())
                options = {"format": path.suffix[1:], **{side: whole["layout"][side] for side in ("width", "height")}}
                write_atomically(path, await browser.calc_fig(whole, opts=options))

    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread is running an event loop already
            thread.submit(asyncio.run, draw()).result()
    except ChromeNotFoundError as error:
        raise ValueError("PDF and SVG need Chrome or Chromium. Install either, or run: kaleido_get_chrome") from error

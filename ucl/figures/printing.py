"""Plotly figures as PDF and SVG files for a two-column paper. Kaleido draws them, in a browser that is installed."""

import asyncio
import json
import math
import textwrap
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from xml.etree.ElementTree import fromstring

import plotly.graph_objects as go

from ucl._formats.files import data_uri, write_atomically
from ucl.figures.style import escaped

FORMATS = ("pdf", "svg")
_COLUMN, _PAGE = 320, 672
"""Widths in pixels, of which an inch has 96. The type is then about 8 points high."""
_FONT = {"family": "Helvetica, Arial, Liberation Sans, sans-serif", "size": 11.3, "color": "black"}
_LINE_HEIGHT, _LETTER_WIDTH = 15, 5.9
_LONGEST_TITLE, _PDF_MARGINS = 36, 20
_SHRINKING = 0.68
"""A printed chart's height, as a share of its height on a screen."""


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
            for path, figure in figures.items():
                whole = json.loads((_padded(figure) if path.suffix == ".pdf" else figure).to_json())
                options = {"format": path.suffix[1:], **{side: whole["layout"][side] for side in ("width", "height")}}
                write_atomically(path, await browser.calc_fig(whole, opts=options))

    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread is running an event loop already
            thread.submit(asyncio.run, draw()).result()
    except ChromeNotFoundError as error:
        raise ValueError("PDF and SVG need Chrome or Chromium. Install either, or run: kaleido_get_chrome") from error

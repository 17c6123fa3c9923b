"""One palette and one base layout. Colours are those of the light theme; the browser swaps them by `DARK`."""

import html
from typing import Any, NamedTuple

from ucl._numerics.arrays import IntArray
from ucl.stages.regions import PAPERS_REGIONS, Region, is_unpartitioned

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, MUTED, FAINT, GRID, PAPER = "#1f2933", "#5f6b7a", "#c9d0d8", "#e6e9ed", "#ffffff"
CLEAR = "rgba(0,0,0,0)"
ACCENT, WRONG, RIGHT = "#5b3fd6", "#d1440a", "#00875f"
_BLUE, _AMBER, _SLATE = "#0072b2", "#e69f00", "#8793a0"
_RAMP = ("#f1edfc", "#a48fef", "#32178f")
SCALE = [[0, _RAMP[0]], [0.5, _RAMP[1]], [1, _RAMP[2]]]
# Light enough throughout for the text colour to be read on it.
_LOSS, _NEITHER, _GAIN = "#f0a35e", "#eef0f3", "#74b3de"
DIVERGING = [[0, _LOSS], [0.5, _NEITHER], [1, _GAIN]]
POINT_SCALE = [[0, "#d9d0f7"], *SCALE[1:]]

OPACITIES_BY_ALPHA = (0.12, 1.0)
"""Those of an uncertain prototype, and of a ray to one, at α = 0 and α = 1."""

# Petroff's ten colours ("Accessible Color Sequences for Data Visualization", 2021), for both themes. The first five are
# those that differ most without red-green vision. Some are too light for text.
_CLASS_COLOURS = (
    "#3f90da",
    "#ffa90e",
    "#bd1f01",
    "#92dadd",
    "#717581",
    "#832db6",
    "#b9ac70",
    "#e76300",
    "#a96b59",
    "#94a4a2",
)
_CLASS_SYMBOLS = ("square", "cross", "triangle-down", "star", "bowtie")
"""No region has these shapes."""
_SERIES_COLOURS = (ACCENT, *(_CLASS_COLOURS[at] for at in (7, 0, 2, 4, 8, 1, 6)), RIGHT)
_SERIES_SYMBOLS = (
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "x",
    "triangle-down",
    "star",
    "cross",
    "bowtie",
    "pentagon",
)
_DASHES = ("solid", "5px,3px", "1.5px,2px", "6px,2px,1.5px,2px")

DARK = {
    INK: "#e8ebf0",
    MUTED: "#a3adba",
    FAINT: "#48525f",
    GRID: "#2a313c",
    PAPER: "#11151c",
    ACCENT: "#a995ff",
    WRONG: "#ff8552",
    RIGHT: "#3ecf9b",
    _BLUE: "#3ea6ea",
    _AMBER: "#f2b632",
    _SLATE: "#7d8896",
    "#d9d0f7": "#463a7d",
    _LOSS: "#9c5214",
    _NEITHER: "#222833",
    _GAIN: "#17639b",
    **dict(zip(_RAMP, ("#1d1b33", "#7a62dc", "#e6dfff"), strict=True)),
}


class Mark(NamedTuple):
    letter: str
    title: str
    colour: str
    symbol: str


REGION_MARKS = {
    Region.NEGATIVE: Mark("N", "negative", _SLATE, "circle"),
    Region.UNCERTAIN: Mark("U", "uncertain", _AMBER, "diamond"),
    Region.POSITIVE: Mark("P", "positive", _BLUE, "triangle-up"),
    Region.ALL: Mark("all", "unpartitioned", ACCENT, "circle"),
    Region.DROPPED: Mark("dropped", "dropped", FAINT, "diamond"),
}


def regions_to_show(regions: IntArray) -> list[Region]:
    """P, U and N even where one is empty, unless there is no partition; and any other that has rows."""
    if regions.size and is_unpartitioned(regions):
        return [Region.ALL]
    return [*PAPERS_REGIONS, *([Region.DROPPED] if (regions == Region.DROPPED).any() else [])]


def class_colour(index: int) -> str:
    return _CLASS_COLOURS[index % len(_CLASS_COLOURS)]


def class_colour_beside_regions(index: int) -> str:
    """Leave out the blue, the oranges and the greys, which P, U and N have."""
    return class_colour((2, 5, 3, 6, 8)[index % 5])


def class_marker(index: int) -> dict[str, Any]:
    """The shapes move on by one with each round of the colours, so 50 classes pass before a pair repeats."""
    shape = (index + index // len(_CLASS_COLOURS)) % len(_CLASS_SYMBOLS)
    return {"color": class_colour(index), "symbol": _CLASS_SYMBOLS[shape]}


def series_style(index: int) -> Trace:
    """Return the marker and line of one of several curves. They differ in shape and dash too, for greyscale print."""
    colour, symbol = _SERIES_COLOURS[index % len(_SERIES_COLOURS)], _SERIES_SYMBOLS[index % len(_SERIES_SYMBOLS)]
    line = {"color": colour, "dash": _DASHES[index % len(_DASHES)], "width": 1.3 if index else 2}
    return {"marker": {"color": colour, "symbol": symbol, "size": 7}, "line": line}


def escaped(text: str) -> str:
    """Plotly reads tags in any text, and would draw a class called <b>x</b> in bold, and one called %{x} not at all."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def shortened(text: str, length: int = 24) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def short(text: str, length: int = 24) -> str:
    return escaped(shortened(text, length))


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    base = {"gridcolor": GRID, "linecolor": GRID, "zeroline": False, "automargin": True, "fixedrange": True}
    return base | {"title": {"text": title, "standoff": 6, "font": {"color": MUTED}}} | options


def name_axis(names: list[str] | tuple[str, ...], title: str = "", **options: Any) -> dict[str, Any]:
    """Ticks at 0, 1, 2… labelled with the names, since Plotly would take a category "3" for a number.

    More than 40 are not drawn.
    """
    ticks = {"tickvals": list(range(len(names))), "ticktext": [short(name) for name in names]}
    # Plotly would hide a label that it thinks overflows.
    return axis(title, showgrid=False, ticklabeloverflow="allow", showticklabels=len(names) <= 40, **ticks) | options


def height_for(class_names: tuple[str, ...]) -> int:
    """Return the height in pixels of a chart that needs a line of text for each class."""
    return 90 + 18 * min(max(len(class_names), 7), 40)


def downwards(count: int) -> list[float]:
    return [count - 0.5, -0.5]


def guide_line(orientation: str, at: float, **line: Any) -> dict[str, Any]:
    """A line across the whole plot at x or y = `at`."""
    other = "y" if orientation == "x" else "x"
    ends = {f"{orientation}0": at, f"{orientation}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return {"type": "line", **ends, "line": {"color": MUTED, "width": 1.5, "dash": "dot"} | line}


def colour_bar(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title, "side": "right"}, "thickness": 10, "outlinewidth": 0, "xpad": 4} | options


def figure(traces: list[Trace], **layout: Any) -> Figure:
    base = {
        "font": {"color": INK, "size": 12, "family": "Source Sans, system-ui, sans-serif"},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "margin": {"l": 8, "r": 8, "t": 26, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant", "bgcolor": CLEAR},
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": MUTED, "font": {"color": INK}, "align": "left"},
        "modebar": {"bgcolor": PAPER, "color": MUTED, "activecolor": ACCENT},
        "hovermode": "closest",
    }
    return {"data": traces, "layout": base | layout}

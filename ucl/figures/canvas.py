"""What every map shares: the rows' places, their hover text, and the sample or group being followed."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN, Dataset, row_name
from ucl.figures.events import EventKind
from ucl.figures.style import GRID, INK, MUTED, PAPER, Figure, Trace, class_colour, escaped, figure, short

_MOST_DESCRIBED_ROWS = 6000
_MOST_LOPSIDED = 8
"""One axis may span this many times the other's before they get scales of their own."""
_PICTURE_SIZE = 46


def describe_rows(data: Dataset) -> np.ndarray | None:
    """Each row's hover text; None where there are too many to send."""
    if len(data.X) > _MOST_DESCRIBED_ROWS:
        return None
    names = np.array([short(name, 40) for name in data.class_names], dtype=object)
    sets, kind = (data.candidates, "candidates") if data.candidates is not None else (data.label_sets, "labels")
    texts = []
    for row in range(len(data.X)):
        text = f"<b>{short(row_name(data, row), 60)}</b>"
        if data.texts:
            text += "".join(
                f"<br><i>{escaped(line)}</i>"
                for line in textwrap.wrap(data.texts[row][:300], 45, max_lines=3, placeholder=" …")
            )
        if sets is not None:
            offered = names[sets[row]]
            text += f"<br>{kind}: {', '.join(offered[:6]) or 'none'}{', …' if len(offered) > 6 else ''}"
        if data.y is not None and data.y[row] != UNKNOWN:
            text += f"<br>true label: {names[data.y[row]]}"
        texts.append(text)
    return np.array(texts)


class ClassName(NamedTuple):
    label: int
    text: str
    row: int
    """A row in the middle of the class, near which the name stands."""


@dataclass(frozen=True)
class Canvas:
    points: FloatArray
    key: str
    """Zoom lasts while this stays the same."""
    caption: str
    hover: np.ndarray | None
    group: BoolArray | None = None
    """The rows to light up; the rest are greyed out."""
    sample: int | None = None
    neighbours: dict[int, float] = field(default_factory=dict)
    """The sample's neighbours, with their weights."""
    sample_picture: str = ""
    names: tuple[ClassName, ...] = ()
    focus: int | None = None
    """The class whose name is bold."""
    is_linked: bool = False
    """Whether it zooms together with the other linked maps of its page."""
    sheet: dict[str, Any] | None = None
    """The name and shape of the sheet that has the rows' pictures."""
    tiles: IntArray | None = None
    """Each row's place on it."""
    colour_of: Callable[[int], str] = class_colour
    """A class's colour, by its number."""
    is_small: bool = False
    """For one of a strip, which has room for no legend and no tools."""

    @property
    def point_size(self) -> float:
        """On a map of the usual size. The browser scales all markers with the map."""
        return float(np.clip(170 / np.sqrt(len(self.points)), 3.5, 8.5))

    @property
    def ranges(self) -> list[list[float]]:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.where(high > low, 0.06 * (high - low), 1)
        return np.column_stack([low - margin, high + margin]).tolist()

    @property
    def scale_ratio(self) -> float:
        """How long a unit of y is drawn, in units of x. It is 1 unless the data's two features have unlike units."""
        across, up = np.diff(self.ranges).ravel()
        return 1.0 if 1 / _MOST_LOPSIDED < across / up < _MOST_LOPSIDED else float(across / up)

    def grid_lines(self, count: int) -> list[FloatArray]:
        """Return evenly spaced x and y over all that a map shows, even one that is much wider than it is high."""
        (left, right), (bottom, top) = self.ranges
        reach = 1.3 * max(right - left, (top - bottom) * self.scale_ratio)
        steps = np.linspace(-reach, reach, count)
        return [(left + right) / 2 + steps, (bottom + top) / 2 + steps / self.scale_ratio]

    def scatter(self, rows: IntArray, name: str, marker: dict[str, Any], detail: str = "", **options: Any) -> Trace:
        """Some rows as a trace. Its `customdata` holds their numbers, which tell a click which row it hit."""
        marker = {"size": self.point_size, "line": {"width": 0}, "opacity": 0.9} | marker
        if self.group is not None:
            marker["opacity"] = np.where(self.group[rows], 1.0, 0.12)
        trace = {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": self.points[rows, 0],
            "y": self.points[rows, 1],
            "customdata": rows,
            "marker": marker,
            "meta": {"event": EventKind.SAMPLE},
            "hovertemplate": ("" if self.hover is None else "%{text}<br>")
            + f"{detail or '%{fullData.name}'}<extra></extra>",
        }
        return trace | ({} if self.hover is None else {"text": self.hover[rows]}) | options

    def marks(self, places: FloatArray, name: str, marker: dict[str, Any]) -> Trace:
        """Return markers that stand for no row, and take no click."""
        trace = {"type": "scatter", "mode": "markers", "name": name, "x": places[:, 0], "y": places[:, 1]}
        return trace | {"marker": marker, "hoverinfo": "skip", "showlegend": bool(name)}

    def segments(
        self,
        ends: FloatArray,
        name: str,
        colour: str,
        width: float,
        opacity: float,
        strengths: FloatArray | None = None,
    ) -> Trace:
        """Return straight lines. `ends` is (lines, 2, 2), and the page multiplies each one's width by its strength."""
        x, y = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
        trace = {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "opacity": opacity}
        meta = {"isLines": True} | ({} if strengths is None else {"strengths": strengths})
        style = {"line": {"color": colour, "width": width}, "hoverinfo": "skip", "showlegend": bool(name)}
        return trace | style | {"meta": meta}

    def lines(
        self, pairs: IntArray, name: str, colour: str, width: float, opacity: float, strengths: FloatArray | None = None
    ) -> Trace:
        """Return lines between pairs of rows. Only the rows' numbers need to travel to the browser."""
        trace = self.segments(self.points[pairs], name, colour, width, opacity, strengths)
        trace["meta"]["pairs"] = pairs.ravel()
        return trace

    def ring(self, place: FloatArray, picture: str) -> list[Trace]:
        """Return the mark of the row that a map is about. Its picture stands in the nearest free room."""
        halo, ring = (
            self.marks(
                place[None], "", {"symbol": "circle-open", "size": 21, "color": colour, "line": {"width": width}}
            )
            for colour, width in ((PAPER, 6), (INK, 3))
        )
        return [halo, ring | {"meta": {"isFollowed": True, "pictures": [picture], "pictureSize": _PICTURE_SIZE}}]

    def figure(self, traces: list[Trace], **layout: Any) -> Figure:
        hidden = {"showticklabels": False, "showgrid": False, "zeroline": False, "showline": True, "mirror": True}
        x_axis, y_axis = (hidden | {"linecolor": GRID, "range": span} for span in self.ranges)
        base = {
            "xaxis": x_axis,
            "yaxis": y_axis | {"scaleanchor": "x", "scaleratio": self.scale_ratio},
            "uirevision": self.key,
            "showlegend": True,
            "margin": {"l": 2, "r": 2, "t": 32, "b": 22},
            "annotations": [] if self.is_small else self._annotations(),
            "meta": {
                "map": True,
                "link": self.key if self.is_linked else "",
                "small": self.is_small,
                "sheet": self.sheet,
            },
        }
        rows = {"x": self.points[:, 0], "y": self.points[:, 1]} | ({} if self.hover is None else {"text": self.hover})
        rows |= {} if self.tiles is None else {"tiles": self.tiles}
        return figure([*traces, *self._sample_traces()], **base | layout) | {"rows": rows}

    def _annotations(self) -> list[dict[str, Any]]:
        """Return the caption, and then the classes' names, with that of the class in focus first."""
        text = self.caption if self.scale_ratio == 1 else f"{self.caption}, on two scales"
        beneath = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "yanchor": "top", "font": {"color": MUTED}}
        names = [
            {"x": self.points[row, 0], "y": self.points[row, 1], "text": short(name, 20), "showarrow": False}
            | {"font": {"color": INK, "weight": 800} if label == self.focus else {"color": MUTED, "weight": 500}}
            for label, name, row in sorted(self.names, key=lambda name: name.label != self.focus)
        ]
        return [beneath | {"text": text, "showarrow": False}, *names]

    def _sample_traces(self) -> list[Trace]:
        if self.sample is None:
            return []
        pairs = np.array([[self.sample, row] for row in self.neighbours], dtype=int).reshape(-1, 2)
        weights = np.array(list(self.neighbours.values()))
        edges = self.lines(pairs, "", INK, 2, 0.55, 0.15 + 0.85 * weights / weights.max(initial=1e-300))
        return [edges, *self.ring(self.points[self.sample], self.sample_picture)]

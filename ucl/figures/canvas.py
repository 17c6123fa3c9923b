"""What every map shares: the rows' places, their hover text, and the sample or group being followed."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN, Dataset, row_name
from ucl.figures.events import EventKind
from ucl.figures.style import GRID, INK, INTERFACE, MUTED, PAPER, Figure, Trace, escaped, figure, short

_MOST_DESCRIBED_ROWS = 6000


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
    is_linked: bool = False
    """Whether it zooms together with the other linked maps of its page."""
    sheet: dict[str, Any] | None = None
    """The name and shape of the sheet that has the rows' pictures."""
    tiles: IntArray | None = None
    """Each row's place on it."""
    is_small: bool = False
    """For one of a strip, which has room for no legend and no tools."""

    @property
    def scale(self) -> float:
        return 0.5 if self.is_small else 1

    @property
    def point_size(self) -> float:
        return self.scale * float(np.clip(170 / np.sqrt(len(self.points)), 3, 8))

    @property
    def ranges(self) -> list[list[float]]:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.where(high > low, 0.06 * (high - low), 1)
        return np.column_stack([low - margin, high + margin]).tolist()

    def grid_lines(self, count: int) -> list[FloatArray]:
        """Evenly spaced x and y over the whole map."""
        return [np.linspace(low, high, count) for low, high in self.ranges]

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

    def figure(self, traces: list[Trace], **layout: Any) -> Figure:
        hidden = {"showticklabels": False, "showgrid": False, "zeroline": False, "showline": True, "mirror": True}
        x_axis, y_axis = (hidden | {"linecolor": GRID, "range": span} for span in self.ranges)
        corner = {
            "xref": "paper",
            "yref": "paper",
            "x": 0,
            "y": 0,
            "showarrow": False,
            "font": {"color": MUTED, "size": 11},
        }
        base = {
            "xaxis": x_axis,
            "yaxis": y_axis,
            "uirevision": self.key,
            "showlegend": True,
            "margin": {"l": 2, "r": 2, "t": 32, "b": 2},
            "annotations": [corner | {"text": self.caption}, *layout.pop("annotations", [])],
            "meta": {
                "map": True,
                "link": self.key if self.is_linked else "",
                "small": self.is_small,
                "sheet": self.sheet,
            },
        }
        if self.is_small:
            base |= {"showlegend": False, "margin": dict.fromkeys("lrtb", 2), "annotations": []}
        rows = {"x": self.points[:, 0], "y": self.points[:, 1]} | ({} if self.hover is None else {"text": self.hover})
        rows |= {} if self.tiles is None else {"tiles": self.tiles}
        return figure([*traces, *self._sample_traces()], **base | layout) | {"rows": rows}

    def _sample_traces(self) -> list[Trace]:
        if self.sample is None:
            return []
        x, y = self.points[self.sample]
        quiet = {"type": "scatter", "hoverinfo": "skip", "showlegend": False}
        heaviest = max(self.neighbours.values(), default=1)
        edges = [
            quiet
            | {
                "name": INTERFACE,
                "mode": "lines",
                "x": [x, self.points[row, 0]],
                "y": [y, self.points[row, 1]],
                "line": {"color": INK, "width": 0.3 + 1.7 * weight / heaviest},
                "opacity": 0.55,
            }
            for row, weight in self.neighbours.items()
        ]
        ring = {"symbol": "circle-open", "size": 19}
        return edges + [
            quiet
            | {
                "name": INTERFACE,
                "mode": "markers",
                "x": [x],
                "y": [y],
                "marker": ring | {"color": c, "line": {"width": w}},
            }
            for c, w in ((PAPER, 5), (INK, 2.5))
        ]

"""Figures as the JSON from which a browser draws them."""

import base64
import json
import math
from typing import Any

import numpy as np

from ucl._runtime.environment import cached, digest
from ucl.figures.events import EventKind
from ucl.figures.style import Figure


def to_json(figure: Figure) -> str:
    """Vectors travel in Plotly's binary form, which keeps a 100,000-point map near a megabyte."""
    return json.dumps(_plain(figure), separators=(",", ":"), allow_nan=False)


def to_sections(figure: Figure) -> dict[str, str]:
    """A figure in pieces that can be sent one without the other: its layout, each trace, and a map's rows.

    A map's traces name their rows by number, so that places and hover texts need not travel when only colours change.
    """
    sections = {"layout": figure["layout"]}
    for position, trace in enumerate(figure["data"]):
        meta = trace.get("meta", {})
        is_of_rows = "rows" in figure and (meta.get("event") == EventKind.SAMPLE or "pairs" in meta)
        sections[str(position)] = {key: trace[key] for key in trace if not (is_of_rows and key in figure["rows"])}
    texts = {name: to_json(section) for name, section in sections.items()}
    if rows := figure.get("rows"):
        texts["rows"] = cached(("rows as JSON", digest(*rows.values())), lambda: to_json(rows))
    return texts


def as_sketch(figure: Figure, most_rows: int) -> Figure:
    """Return a map without what hovering needs, and with about `most_rows` of its rows."""
    step = math.ceil(len(figure["rows"]["x"]) / most_rows)

    def thinned(parts: dict[str, Any]) -> dict[str, Any]:
        return {name: part[::step] if isinstance(part, np.ndarray) else part for name, part in parts.items()}

    traces = []
    for trace in figure["data"]:
        meta = trace.get("meta", {})
        bare = {name: trace[name] for name in ("mode", "x", "y", "marker", "line", "opacity") if name in trace}
        if meta.get("event") == EventKind.SAMPLE:
            bare = thinned(bare) | {"marker": thinned(trace["marker"])}
        traces.append(bare | {"meta": {"strengths": meta.get("strengths")}})
    return {"data": traces, "layout": figure["layout"]}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "iuf":
        dtype = "f4" if value.dtype.kind == "f" else "i4"
        return {"dtype": dtype, "bdata": base64.b64encode(value.astype(f"<{dtype}").tobytes()).decode()}
    if isinstance(value, np.ndarray):
        return _plain(value.round(4).tolist()) if value.dtype.kind == "f" else value.tolist()
    if isinstance(value, list | tuple):
        return [item if type(item) is str else _plain(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value

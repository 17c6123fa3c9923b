"""The critical-difference diagram (Demšar, JMLR 2006), as an SVG at the width of a journal's column."""

import math
from collections.abc import Sequence
from html import escape

_WIDTH, _FONT, _ROW = 240, 8, 11  # in points
_AXIS_Y = 38
_WIDEST_NAME = 88


def rank_diagram(titles: Sequence[str], ranks: Sequence[float], critical_difference: float) -> str:
    """Each method hangs from its mean rank, and a thick bar joins those that the test can't tell apart."""
    ordered = sorted(zip(ranks, map(_shortened, titles), strict=True))
    count, n_left = len(ordered), math.ceil(len(ordered) / 2)
    start, end = (8 + max(_width_of(title) for _, title in side) for side in (ordered[:n_left], ordered[n_left:]))
    # With few datasets the critical difference is longer than the axis, and must still fit.
    step = min((_WIDTH - start - end) / (count - 1), (_WIDTH - start - 4) / critical_difference)

    def place(rank: float) -> float:
        return start + (rank - 1) * step

    parts = [
        _line([(place(1), 16), (place(1 + critical_difference), 16)], 1.5),
        _text(place(1), 11, f"critical difference {critical_difference:.2f}", "start"),
        _line([(place(1), _AXIS_Y), (place(count), _AXIS_Y)]),
    ]
    for rank in range(1, count + 1):
        parts.append(_line([(place(rank), _AXIS_Y - 3), (place(rank), _AXIS_Y)]))
        if (rank - 1) % math.ceil(12 / step) == 0:
            parts.append(_text(place(rank), _AXIS_Y - 6, str(rank), "middle"))

    groups = _groups([rank for rank, _ in ordered], critical_difference)
    for row, (low, high) in enumerate(groups, start=1):
        parts.append(_line([(place(low) - 1.5, _AXIS_Y + 5 * row), (place(high) + 1.5, _AXIS_Y + 5 * row)], 2.5))
    top = _AXIS_Y + 5 * len(groups) + 10
    for position, (mean_rank, title) in enumerate(ordered):
        is_left = position < n_left
        y = top + _ROW * (position if is_left else count - 1 - position)
        edge = place(1) - 3 if is_left else place(count) + 3
        parts.append(_line([(place(mean_rank), _AXIS_Y), (place(mean_rank), y), (edge, y)]))
        parts.append(_text(edge + (-2 if is_left else 2), y + 2.8, title, "end" if is_left else "start"))

    height = top + _ROW * n_left
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}pt" height="{height}pt" '
        f'viewBox="0 0 {_WIDTH} {height}" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="{_FONT}"><title>Mean ranks; 1 is best</title>'
        f'<rect width="{_WIDTH}" height="{height}" fill="white"/>{"".join(parts)}</svg>'
    )


def _groups(ranks: list[float], critical_difference: float) -> list[tuple[float, float]]:
    """The longest runs of sorted ranks whose ends are within the critical difference."""
    groups, reached = [], 0
    for first, low in enumerate(ranks):
        last = sum(rank - low <= critical_difference for rank in ranks) - 1
        if last > max(first, reached):
            groups.append((low, ranks[last]))
            reached = last
    return groups


def _width_of(title: str) -> float:
    """Roughly, and rather too wide. Capitals are wider than small letters, and those of other scripts may be square."""
    return _FONT * sum(1 if not letter.isascii() else 0.78 if letter.isupper() else 0.55 for letter in title)


def _shortened(title: str) -> str:
    while _width_of(title) > _WIDEST_NAME:
        title = f"{title[:-2]}…"
    return title


def _line(points: list[tuple[float, float]], width: float = 0.6) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="black" stroke-width="{width}"/>'


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'

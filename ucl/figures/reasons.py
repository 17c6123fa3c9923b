"""Charts that give reasons: the ladder from plain features to UCL's, and the parameters' shares of the variance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._formats.tables import Column, Unit, cells_of
from ucl.experiments.results.significance import CLEAR_FINDINGS, Finding
from ucl.experiments.results.wording import FINDING_WORDS
from ucl.figures.changes import change_dots
from ucl.figures.style import (
    ACCENT,
    FAINT,
    INK,
    MUTED,
    PAPER,
    Figure,
    Trace,
    axis,
    downwards,
    escaped,
    figure,
    name_axis,
)


def ladder(table: pd.DataFrame, at_own_ridges: Sequence[float], title: str) -> Figure:
    """From `ladder.climb`. Each rung's score is joined to the one before, and labelled with its step."""
    means, rungs = table["mean"].to_numpy(float), np.arange(len(table))
    steps = cells_of(Column("", table["change"], Unit.POINTS, table["interval"]), percent=True)
    is_solid = table["finding"].isin(CLEAR_FINDINGS) | table["is_reference"]
    marker = {
        "size": 10,
        "color": [ACCENT if each else PAPER for each in is_solid],
        "line": {"color": ACCENT, "width": 2},
    }
    dots = {"type": "scatter", "hovertemplate": "%{x:.1%}<extra>%{fullData.name}</extra>"}
    line = {"color": ACCENT, "width": 1.5}
    traces: list[Trace] = [
        dots
        | {"mode": "lines+markers", "name": "one ridge for all", "x": means, "y": rungs, "marker": marker, "line": line}
    ]
    if len(at_own_ridges):
        own = {"mode": "markers", "name": "its own ridge", "x": list(at_own_ridges), "y": rungs[[0, -1]]}
        traces.append(dots | own | {"marker": {"size": 11, "symbol": "line-ns", "line": {"color": INK, "width": 2.5}}})
    known = [score for score in (*means, *at_own_ridges) if np.isfinite(score)] or [0.5]
    margin = max(0.1 * np.ptp(known), 0.004)
    labels = [f"{means[0]:.1%}", *steps[1:]]
    beside = {"x": 1, "xref": "paper", "xanchor": "left", "showarrow": False}
    titles = table["title"].tolist()
    return figure(
        traces,
        showlegend=len(traces) > 1,
        margin={"l": 8, "r": 74, "t": 22, "b": 8},
        annotations=[beside | {"y": rung, "text": words} for rung, words in enumerate(labels)],
        xaxis=axis(title, range=[min(known) - margin, max(known) + margin], tickformat=".1~%", tickangle=0),
        yaxis=name_axis(titles, range=downwards(len(titles)), ticktext=list(map(escaped, titles)), showgrid=True),
    )


def parts_of_a_change(table: pd.DataFrame, metric: str, axis_title: str) -> Figure:
    """From a table of an `Explanation`, with a column `title`. The largest gain comes first."""
    findings = {words: finding for finding, words in FINDING_WORDS.items()}
    table = table.sort_values("change", ascending=False, kind="stable")
    table = table.assign(
        is_reference=False, finding=[findings.get(words, Finding.UNTESTED) for words in table["finding"]]
    )
    return change_dots(table, table["title"].tolist(), metric, axis_title)


def variance_shares(table: pd.DataFrame, titles: Sequence[str]) -> Figure:
    """From `ranking.ranked`. A ranking that can't be trusted is grey."""
    titles = [
        f"{title}, {low:g} to {high:g}" for title, low, high in zip(titles, table["low"], table["high"], strict=True)
    ]
    colour = ACCENT if table["can_rank"].all() else MUTED

    def bars(column: str, name: str, fill: str, shift: float) -> Trace:
        shares, intervals = table[column].to_numpy(float), table[f"{column}_interval"].to_numpy(float)
        whiskers = {"array": np.minimum(intervals, 1 - shares), "arrayminus": np.minimum(intervals, shares)}
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": shares,
            "y": np.arange(len(table)) + shift,
            "width": 0.36,
            "marker": {"color": fill},
            "error_x": {"type": "data", "symmetric": False, "color": INK, "thickness": 1, "width": 2} | whiskers,
            "hovertemplate": "%{x:.0%}<extra>%{fullData.name}</extra>",
        }

    return figure(
        [bars("alone", "alone", colour, -0.18), bars("with_others", "with others", FAINT, 0.18)],
        barmode="overlay",
        showlegend=True,
        xaxis=axis("Share of the variance", range=[0, 1], tickformat=".0%"),
        yaxis=name_axis(list(titles), range=downwards(len(titles)), ticktext=list(map(escaped, titles))),
    )

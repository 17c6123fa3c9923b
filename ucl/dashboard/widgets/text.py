"""Text and small tables. All of it is escaped here: Streamlit's own text elements would read names as Markdown."""

from collections.abc import Sequence
from functools import partial
from html import escape
from typing import Literal

import pandas as pd
import streamlit as st

from ucl.export.tables import format_cell, to_csv, to_latex

_MOST_ROWS_UNSCROLLED = 20


def heading(title: str, detail: str = "") -> None:
    st.html(f'<h3 class="ucl-heading">{escape(title)} <span>{escape(detail)}</span></h3>')


def caption(sentence: str) -> None:
    st.html(f'<p class="ucl-caption">{escape(sentence)}</p>')


def paragraph(sentence: str) -> None:
    st.html(f'<p class="ucl-paragraph">{escape(sentence)}</p>')


def notice(sentence: str, kind: Literal["info", "warning", "error", "verdict"] = "info") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="ucl-notice ucl-{kind}" role="{role}">{escape(sentence)}</div>')


def bullets(sentences: list[str] | tuple[str, ...]) -> None:
    if sentences:
        st.html(f'<ul class="ucl-list">{"".join(f"<li>{escape(item)}</li>" for item in sentences)}</ul>')


def first_few(items: Sequence[str], most: int) -> str:
    shown = ", ".join(items[:most])
    return f"{shown}, …" if len(items) > most else shown


def percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{share:.1%}"


def points(difference: float) -> str:
    """A difference of two shares, with an arrow."""
    amount = round(100 * difference, 1)
    return f"{'▲' if amount > 0 else '▼'} {abs(amount):.1f} points" if amount else "no change"


def stat(label: str, value: str, detail: str = "", *, name: str, is_provisional: bool = False) -> None:
    classes = "ucl-stat ucl-provisional" if is_provisional else "ucl-stat"
    st.html(
        f'<div class="{classes}" data-stat="{name}">'
        f"<div>{escape(label)}</div><strong>{escape(value)}</strong><small>{escape(detail)}</small></div>"
    )


def table(frame: pd.DataFrame, download: str = "", marked: int | None = None) -> None:
    """A short table. `download` names its CSV and LaTeX files; `marked` is a row to highlight."""
    head = "".join(f'<th scope="col">{escape(str(column))}</th>' for column in frame.columns)
    rows = (
        ('<tr class="ucl-marked">' if index == marked else "<tr>")
        + "".join(_cell(format_cell(cell)) for cell in row)
        + "</tr>"
        for index, row in enumerate(frame.itertuples(index=False))
    )
    classes = "ucl-table ucl-long" if len(frame) > _MOST_ROWS_UNSCROLLED else "ucl-table"
    st.html(
        f'<div class="{classes}" '
        f'tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table></div>'
    )
    if download:
        downloads(frame, download)


def _cell(content: str) -> str:
    opening = '<td class="ucl-short">' if len(content) < 20 else "<td>"
    return f"{opening}{escape(content)}</td>"


def downloads(frame: pd.DataFrame, name: str) -> None:
    with st.container(horizontal=True, gap="medium"):
        for label, suffix, write in (("CSV", "csv", to_csv), ("LaTeX", "tex", to_latex)):
            st.download_button(
                label,
                partial(write, frame),
                f"{name}.{suffix}",
                key=f"download-{name}-{suffix}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )

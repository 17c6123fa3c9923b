"""Text and small tables. All of it is escaped here: Streamlit's own text elements would read names as Markdown."""

import base64
import re
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Literal, NamedTuple

import pandas as pd
import streamlit as st

from ucl._formats.tables import Column, Columns, Unit, as_text, cells_of, to_csv, to_latex
from ucl.dashboard.state.drawing import drawing
from ucl.experiments.results.significance import Difference

_MOST_ROWS_UNSCROLLED = 20


def _show(html: str) -> None:
    if part := drawing().open_part:
        part.html.append(html)
    else:
        st.html(html)


def heading(title: str, detail: str = "") -> None:
    _show(f'<h3 class="ucl-heading">{escape(title)} <span>{escape(detail)}</span></h3>')


def caption(sentence: str) -> None:
    _show(f'<p class="ucl-caption">{escape(sentence)}</p>')


def paragraph(sentence: str) -> None:
    _show(f'<p class="ucl-paragraph">{escape(sentence)}</p>')


def notice(sentence: str, kind: Literal["info", "warning", "error", "verdict"] = "info") -> None:
    role = "alert" if kind == "error" else "status"
    _show(f'<div class="ucl-notice ucl-{kind}" role="{role}">{escape(sentence)}</div>')


def bullets(sentences: list[str] | tuple[str, ...]) -> None:
    if sentences:
        _show(f'<ul class="ucl-list">{"".join(f"<li>{escape(item)}</li>" for item in sentences)}</ul>')


def picture(svg: str, description: str) -> None:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    _show(f'<img class="ucl-picture" src="{source}" alt="{escape(description)}">')


def thumbnail(source: str) -> None:
    _show(f'<img class="ucl-thumbnail" src="{source}" alt="">' if source else '<div class="ucl-thumbnail"></div>')


class Card(NamedTuple):
    """A row or a prototype, as a gallery shows it."""

    picture: str
    words: str
    lines: Sequence[str]


def _card(card: Card) -> str:
    look = f'<img src="{card.picture}" alt="">' if card.picture else f"<q>{escape(card.words)}</q>"
    first, *others = map(escape, card.lines)
    return f"<li>{look}<b>{first}</b>{''.join(f'<span>{line}</span>' for line in others)}</li>"


def gallery(cards: Sequence[Card], is_large: bool = False) -> None:
    _show(f'<ul class="ucl-gallery{" ucl-large" if is_large else ""}">{"".join(map(_card, cards))}</ul>')


def details(summary: str, sentences: Sequence[str]) -> None:
    """Folded away until it is asked for."""
    _show(f'<details class="ucl-details"><summary>{escape(summary)}</summary>{escape(" ".join(sentences))}</details>')


def example(picture: str, title: str, candidates: Sequence[str], chosen: int, sentence: str) -> None:
    """One row with its candidates, and the chosen one marked."""
    chips = "".join(
        f"<mark>{escape(name)}</mark>" if place == chosen else f"<span>{escape(name)}</span>"
        for place, name in enumerate(candidates)
    )
    image = f'<img src="{picture}" alt="The example">' if picture else ""
    _show(f'<div class="ucl-example">{image}<div><p>{escape(title)} {chips}</p><p>{escape(sentence)}</p></div></div>')


def as_markdown(words: str) -> str:
    """For the few widgets whose options Streamlit reads as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", words)


def first_few(items: Sequence[str], most: int) -> str:
    shown = ", ".join(items[:most])
    return f"{shown}, …" if len(items) > most else shown


def percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{share:.1%}"


def points(difference: Difference) -> str:
    """A difference of two shares, with its interval."""
    column = Column("", [difference.mean], Unit.POINTS, [difference.half_width])
    return f"{cells_of(column, percent=True)[0]} points"


def stat(label: str, value: str, detail: str = "", *, name: str, is_provisional: bool = False) -> None:
    classes = "ucl-stat ucl-provisional" if is_provisional else "ucl-stat"
    _show(
        f'<div class="{classes}" data-stat="{name}">'
        f"<div>{escape(label)}</div><strong>{escape(value)}</strong><small>{escape(detail)}</small></div>"
    )


def mark_unfinished() -> None:
    """Tells assistive technology that what stands here will still change."""
    _show('<span class="ucl-provisional" aria-busy="true" hidden></span>')


def table(content: Columns | pd.DataFrame, download: str = "", marked: int | None = None) -> None:
    """A short table. `download` names its CSV and LaTeX files; `marked` is a row to highlight."""
    headings, cells = as_text(content, percent=True)
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
    rows = (
        ('<tr class="ucl-marked">' if index == marked else "<tr>") + "".join(map(_cell, row)) + "</tr>"
        for index, row in enumerate(cells)
    )
    classes = "ucl-table ucl-long" if len(cells) > _MOST_ROWS_UNSCROLLED else "ucl-table"
    _show(
        f'<div class="{classes}" '
        f'tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{"".join(rows)}</tbody></table></div>'
    )
    if download:
        downloads(content, download)


def _cell(content: str) -> str:
    opening = '<td class="ucl-short">' if len(content) < 20 else "<td>"
    return f"{opening}{escape(content)}</td>"


def downloads(content: Columns | pd.DataFrame, name: str) -> None:
    writers: dict[tuple[str, str], Callable[..., bytes]] = {
        ("CSV", "csv"): to_csv,
        ("LaTeX", "tex"): partial(to_latex, percent=True),
    }
    with st.container(horizontal=True, gap="medium"):
        for (label, suffix), write in writers.items():
            st.download_button(
                label,
                partial(write, content),
                f"{name}.{suffix}",
                key=f"download-{name}-{suffix}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )

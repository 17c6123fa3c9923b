"""The line above every page: its title, what is loaded, and the classroom's switches."""

from collections.abc import Set
from html import escape

import streamlit as st

from ucl.dashboard.page_list import Page, Rows
from ucl.dashboard.state import commands
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls, page
from ucl.lessons import course
from ucl.lessons.lesson import MeasuredText
from ucl.panels.frame import captions
from ucl.panels.panel import Step
from ucl.panels.values import Caption
from ucl.paths import ASSETS

_SCENARIOS = "scenarios"


def show(about: Page, reads: Set[str], has_data: bool, file_name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        with st.container(gap=None, key="title"):
            question = f'<span class="ucl-question">{escape(about.question)}</span>'
            st.html(f'<h1 class="ucl-title">{escape(about.title)} {question}</h1>')
            if has_data:
                page.show(captions.loaded, about.rows is Rows.ALL)
            page.write(Caption(file_name))
        if "truth" in reads and (not has_data or page.read(lambda view: view.source.y is not None)):
            controls.toggle("True labels", controls.bind("truth", "header"))
        if has_data and reads >= Step.PROPAGATION:
            with st.popover("Break it", type="tertiary", key=_SCENARIOS, on_change="rerun"):
                page.write(Caption("Each loads data and settings on which UCL fails, and says why."))
                for scenario in course.scenarios():
                    st.button(scenario.title, width="stretch", on_click=_play, args=(scenario,))
        with st.popover("Glossary", type="tertiary"):
            st.markdown((ASSETS / "glossary.md").read_text(encoding="utf-8"))
        with st.popover("View", type="tertiary"):
            controls.toggle("Large text, for a projector", controls.bind("large", "header"))
            if "sample" in reads:
                sample, n_rows = page.read(lambda view: (view.sample, len(view.data.X)))
                binding = controls.Binding("header-sample", None if sample is None else sample + 1, _follow)
                controls.number("Follow a row by its number", 1, n_rows, binding)


def _play(scenario: MeasuredText) -> None:
    st.session_state[_SCENARIOS] = False  # the menu would cover the explanation
    page.command(commands.play_scenario, scenario)()


def _follow(number: int | None) -> None:
    session().change(sample=None if number is None else number - 1, group=None)

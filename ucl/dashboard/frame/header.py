"""The line above every page: its title, what is loaded, and the classroom's switches."""

from collections.abc import Set
from html import escape

import streamlit as st

from ucl._runtime.jobs import Urgency
from ucl.dashboard.page_list import GROUPS, Page, Rows
from ucl.dashboard.state import commands
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls, page
from ucl.lessons import course
from ucl.lessons.lesson import MeasuredText
from ucl.panels.frame import captions
from ucl.panels.panel import Step
from ucl.panels.pipeline import selection
from ucl.panels.values import Caption
from ucl.paths import ASSETS

_SCENARIOS = "scenarios"


def show(about: Page, reads: Set[str], has_data: bool, file_name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        with st.container(gap=None, key="title"):
            question = f'<span class="ucl-question">{escape(about.question)}</span>'
            st.html(f'<h1 class="ucl-title">{escape(about.title)} {question}</h1>')
            if has_data:
                page.show(captions.loaded, about.rows is Rows.ALL, _of_the_classifier(reads))
            page.write(Caption(file_name))
        if has_data and reads >= Step.GRAPH:
            with st.popover("Break it", type="tertiary", key=_SCENARIOS, on_change="rerun"):
                page.write(Caption("Each loads data and settings on which UCL fails, and says why."))
                for scenario in course.scenarios():
                    st.button(scenario.title, width="stretch", on_click=_play, args=(scenario,))
        if about not in GROUPS["Your data"]:
            with st.popover("Glossary", type="tertiary"):
                st.markdown((ASSETS / "glossary.md").read_text(encoding="utf-8"))
        with st.popover("View", type="tertiary"):
            if "changes" in reads:
                meaning = "The maps show what differs from the run that you pinned, or else from before your last move."
                controls.toggle("Show changes", controls.bind("changes", "header"), help=meaning)
            if "truth" in reads and (not has_data or page.read(lambda view: view.source.y is not None)):
                controls.toggle("True labels", controls.bind("truth", "header"))
            controls.toggle("Large text, for a projector", controls.bind("large", "header"))
            if "intro" in reads:
                controls.toggle("The example", controls.bind("intro", "header"))
            if "sample" in reads:
                binding = controls.Binding("header-sample", page.read(selection.selected_name), _follow)
                controls.words("Follow a row by its number or name", binding)


def show_steps() -> None:
    """Link the pages of UCL's five steps, in their order."""
    with st.container(horizontal=True, gap="xsmall", key="steps"):
        for number, step in enumerate(GROUPS["Pipeline"][:5], start=1):
            st.page_link(f"pages/{step.address}.py", label=f"{number} · {step.title}")


def _of_the_classifier(reads: Set[str]) -> tuple[str, ...]:
    """Results has a method of its own, which that page shows."""
    names = ("ridge",) if "results_method" in reads else ("method", "ridge")
    return tuple(name for name in names if name in reads)


def _play(scenario: MeasuredText) -> None:
    st.session_state[_SCENARIOS] = False  # the menu would cover the explanation
    page.command(commands.play_scenario, scenario)()


def _follow(words: str) -> None:
    visitor = session()
    with visitor.workplace.working(Urgency.PAGE):
        visitor.change(**selection.selecting(visitor.view(), words))

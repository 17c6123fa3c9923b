"""The line above every page: its title, what is loaded, and the classroom's switches."""

from html import escape

import streamlit as st

from ucl._formats.words import counted
from ucl._parameters import JURY_SWITCHES
from ucl.dashboard.lessons import course
from ucl.dashboard.page_list import Page
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import adopt_for_teaching, change, select_group
from ucl.dashboard.views import sources
from ucl.dashboard.widgets import controls, text
from ucl.experiments.setup.describing import describe_setting
from ucl.experiments.setup.methods import method_of
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.paths import ASSETS

_SCENARIOS = "scenarios"


def show(page: Page, context: PageContext | None, file_name: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        shown = _loaded(context, is_on_all_rows=page.address == "results") if context else file_name
        st.html(
            f'<h1 class="ucl-title">{escape(page.title)} <span class="ucl-question">{escape(page.question)}</span></h1>'
            f'<p class="ucl-caption ucl-loaded">{escape(shown)}</p>'
        )
        if page.address == "lessons" or (context is not None and context.trial.source.y is not None):
            controls.toggle("True labels", controls.field("truth", "header"))
        if page.shows_the_dataset and page.sliders:
            with st.popover("Break it", type="tertiary", key=_SCENARIOS, on_change="rerun"):
                text.caption("Each loads data and settings on which UCL fails, and says why.")
                for scenario in course.scenarios():
                    st.button(scenario.title, width="stretch", on_click=_play, args=(scenario,))
        with st.popover("Glossary", type="tertiary"):
            st.markdown((ASSETS / "glossary.md").read_text(encoding="utf-8"))
        with st.popover("View", type="tertiary"):
            controls.toggle("Large text, for a projector", controls.field("large", "header"))
            if context is not None:
                binding = controls.Binding(
                    "header-sample", None if context.sample is None else context.sample + 1, _follow
                )
                controls.number("Follow a row by its number", 1, len(context.data.X), binding)


def _loaded(context: PageContext, is_on_all_rows: bool) -> str:
    trial, settings = context.trial, context.trial.settings
    n_rows, n_pool = len(trial.data.X), len(trial.pool.X)
    rows = f"{n_rows:,} training rows of {n_pool:,}" if context.is_drawn else f"{n_rows:,} rows"
    rows = f"{len(trial.source.X):,} rows" if is_on_all_rows else rows
    parts = [sources.title_of(settings.dataset), rows, counted(len(trial.data.class_names), "class")]
    # The sidebar does not show these in full, so they are named here when they are not the usual ones.
    names = ["partition", "preprocessing", "clustering", "solver", "seed", "n_folds"]
    names += {"ucl": ["classifier"], "ucl-plus": ["blend", "cooccurrence"]}.get(str(settings.method), [])
    if method_of(settings).is_calibrated:
        names += [switch.name for switch in JURY_SWITCHES]
    if trial.source.candidates is None and not (is_on_all_rows and settings.dataset == UPLOAD):
        names += ["p", "epsilon", "noise", "look_alike", "overlap"]
        if settings.epsilon is None:
            r = min(settings.r, len(trial.data.class_names) - 1)
            parts.append(f"{counted(r, 'false candidate')} each")
    parts += [
        describe_setting(name, getattr(settings, name))
        for name in names
        if getattr(settings, name) != getattr(Settings, name)
    ]
    return " · ".join(parts)


def _play(scenario: course.MeasuredText) -> None:
    st.session_state[_SCENARIOS] = False  # the menu would cover the explanation
    adopt_for_teaching(scenario.settings, f"{scenario.title}. {scenario.text}")


def _follow(number: int | None) -> None:
    select_group(None)
    change(sample=None if number is None else number - 1)

"""The line above every page: its title, what is loaded, and the classroom's switches."""

from html import escape

import streamlit as st

from ucl.dashboard.lessons import course
from ucl.dashboard.state.page_context import Visit
from ucl.dashboard.state.session import change, select_group, set_up
from ucl.dashboard.views import sources
from ucl.dashboard.widgets import controls, text
from ucl.experiments.setup.methods import CLASSIFIER
from ucl.experiments.setup.settings import Settings
from ucl.paths import ASSETS


def show(title: str, visit: Visit | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        st.html(f'<h1 class="ucl-title">{escape(title)} <span>{escape(_loaded(visit) if visit else "")}</span></h1>')
        has_truth = visit is not None and visit.trial.source.y is not None
        controls.toggle("True labels", controls.field("truth", "header"), disabled=not has_truth)
        with st.popover("Break it", type="tertiary", key="scenarios"):
            text.caption("Each loads data and settings on which UCL fails, and says why.")
            for scenario in course.scenarios():
                st.button(scenario.title, width="stretch", on_click=_play, args=(scenario,))
        with st.popover("Glossary", type="tertiary"):
            st.markdown((ASSETS / "glossary.md").read_text(encoding="utf-8"))
        with st.popover("View", type="tertiary"):
            controls.toggle("Large text, for a projector", controls.field("large", "header"))
            if visit is not None:
                binding = controls.Binding("header-sample", None if visit.sample is None else visit.sample + 1, _follow)
                controls.number("Follow a row by its number", 1, len(visit.data.X), binding)


def _loaded(visit: Visit) -> str:
    settings, data = visit.trial.settings, visit.data
    parts = [sources.title_of(settings.dataset), f"{len(data.X):,} rows", f"{len(data.class_names):,} classes"]
    # Settings that the sidebar does not show must not change the results unseen.
    unusual = {
        "partition": f"partition: {settings.partition}",
        "clustering": "k-means",
        "classifier": CLASSIFIER.options[settings.classifier] if settings.method == "ucl" else "",
        "solver": "exact",
        "blend": "no blend" if settings.method != "ucl" else "",
        "cooccurrence": "no co-occurrence" if settings.method != "ucl" else "",
        "epsilon": f"ε = {settings.epsilon}" if visit.trial.source.candidates is None else "",
    }
    parts += [words for name, words in unusual.items() if words and getattr(settings, name) != getattr(Settings, name)]
    return " · ".join(parts)


def _play(scenario: course.Story) -> None:
    set_up(scenario.settings, f"{scenario.title}. {scenario.text}")


def _follow(number: int | None) -> None:
    select_group(None)
    change(sample=None if number is None else number - 1)

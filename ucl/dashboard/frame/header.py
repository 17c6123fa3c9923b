"""The line above every page: its title, what is loaded, and the classroom's switches."""

from html import escape

import streamlit as st

from ucl._parameters import CLUSTERING, SOLVER
from ucl.dashboard.lessons import course
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import adopt_for_teaching, change, select_group
from ucl.dashboard.views import sources
from ucl.dashboard.widgets import controls, text
from ucl.experiments.setup.methods import CLASSIFIER
from ucl.experiments.setup.settings import Settings
from ucl.paths import ASSETS
from ucl.stages.strategies import as_strategy


def show(title: str, context: PageContext | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        st.html(
            f'<h1 class="ucl-title">{escape(title)} <span>{escape(_loaded(context) if context else "")}</span></h1>'
        )
        has_truth = context is not None and context.trial.source.y is not None
        controls.toggle("True labels", controls.field("truth", "header"), disabled=not has_truth)
        with st.popover("Break it", type="tertiary", key="scenarios"):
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


def _loaded(context: PageContext) -> str:
    settings, data = context.trial.settings, context.data
    parts = [sources.title_of(settings.dataset), f"{len(data.X):,} rows", f"{len(data.class_names):,} classes"]
    # The sidebar has no control for these settings, so they are named here when they are not at their defaults.
    unusual = {
        "partition": f"partition: {as_strategy(settings.partition).title}",
        "clustering": CLUSTERING.options[settings.clustering],
        "classifier": CLASSIFIER.options[settings.classifier] if settings.method == "ucl" else "",
        "solver": SOLVER.options[settings.solver].lower(),
        "blend": "no blend" if settings.method != "ucl" else "",
        "cooccurrence": "no co-occurrence" if settings.method != "ucl" else "",
        "epsilon": f"ε = {settings.epsilon}" if context.trial.source.candidates is None else "",
    }
    parts += [words for name, words in unusual.items() if words and getattr(settings, name) != getattr(Settings, name)]
    return " · ".join(parts)


def _play(scenario: course.MeasuredText) -> None:
    adopt_for_teaching(scenario.settings, f"{scenario.title}. {scenario.text}")


def _follow(number: int | None) -> None:
    select_group(None)
    change(sample=None if number is None else number - 1)

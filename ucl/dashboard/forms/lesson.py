"""A lesson's question, and its controls."""

import streamlit as st

from ucl._parameters import FALSE_CANDIDATES, SLIDERS
from ucl.dashboard.forms import settings, stored_work
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls, page, sliders
from ucl.lessons import sides
from ucl.lessons.course import SWITCHES
from ucl.lessons.lesson import Lesson
from ucl.panels import lessons
from ucl.panels.panel import View
from ucl.trials.settings import LIVE_METHOD, Settings


def ask(lesson: Lesson) -> None:
    page.show(lessons.question_panel, lesson)
    if not page.choice("revealed"):
        controls.radio("Your prediction", lesson.options, controls.bind("guess"), label_visibility="collapsed")
        st.button("Reveal", type="primary", on_click=_reveal, args=(lesson,))
        return
    guess = page.choice("guess")
    page.write(lessons.verdict(lesson, None if guess is None else guess == lesson.answer - 1))
    page.show(lessons.lesson_text, lesson, lesson.reveal, name="lesson-answer")


def _reveal(lesson: Lesson) -> None:
    guess = session().choices.guess
    with stored_work.saying_if_refused("Your answer was not stored."):
        session().workspace.record_answer(lesson.slug, None if guess is None else guess == lesson.answer - 1)
    page.command(lessons.starting, lesson, True)()


def show_controls(lesson: Lesson) -> None:
    def now(view: View) -> Settings:
        return sides.as_measured(lesson, view.choices.revealed, view.settings)

    is_revealed, n_classes = page.read(lambda view: (view.choices.revealed, len(view.source.class_names)))
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="right", gap="medium", key="page-controls"
    ):
        for name in page.read(lambda view: lessons.controls_on_offer(view.choices, lesson)):
            with st.container(width=230):
                _show_control(name, n_classes)
        if page.read(lambda view: now(view) != lesson.settings_when(is_revealed).with_changes(truth=True)):
            restart = page.command(lessons.starting, lesson, is_revealed)
            st.button("Back to the lesson's settings", type="tertiary", on_click=restart)


def _show_control(name: str, n_classes: int) -> None:
    if name in SWITCHES:
        controls.switch(SWITCHES[name], "lesson")
    elif name == "preprocessing":
        controls.preprocessing("lesson")
    elif name == "method":
        controls.choice(LIVE_METHOD, "lesson")
    elif name == "partition":
        settings.select_partition(offers_oracle=False)
    else:
        sliders.slider(SLIDERS[name], "lesson", high=max(n_classes - 1, 2) if name == FALSE_CANDIDATES.name else None)

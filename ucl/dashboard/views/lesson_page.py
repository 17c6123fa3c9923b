"""The list of lessons, and one lesson's words, question and controls."""

import base64
from pathlib import Path

import streamlit as st

from ucl._parameters import FALSE_CANDIDATES, MODEL_PARAMETERS, SLIDERS
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.lessons import course, facts, panels
from ucl.dashboard.lessons.course import Lesson
from ucl.dashboard.state.drawing import drawing
from ucl.dashboard.state.session import leave_lessons, session, start_lesson
from ucl.dashboard.views import lesson_panels, sources, strategies
from ucl.dashboard.widgets import component, controls, progress, sliders, text
from ucl.experiments.setup.methods import LIVE_METHOD, method_of

_MARKS = {True: "✓ predicted rightly", False: "✓ answered", None: "✓ seen"}


def show() -> None:
    lessons, problems = course.read_lessons()
    slug = drawing().snapshot.view.lesson
    lesson = next((lesson for lesson in lessons if lesson.slug == slug), None)
    with st.container(key="hidden-scroll"):
        component.mount("scroll", {"kind": "scroll", "place": slug})
    if lesson is not None:
        _show_lesson(lesson, lessons)
        return
    if slug:
        problems.append(f"There is no lesson called {slug!r}. Choose one below.")
    for problem in problems:
        text.notice(problem, "error")
    _show_list(lessons)


def _show_list(lessons: list[Lesson]) -> None:
    text.caption(
        "A few minutes each, on live models, and no background is needed. Your own settings return afterwards."
    )
    answers = session().workspace.answers
    with st.container(key="lesson-list"):
        for number, lesson in enumerate(lessons, start=1):
            with st.container(border=True, gap="xsmall"):
                text.thumbnail(_as_uri(lesson.thumbnail))
                text.heading(
                    f"{number}. {lesson.title}", _MARKS[answers[lesson.slug]] if lesson.slug in answers else ""
                )
                text.caption(lesson.teaches or lesson.question)
                action = "Start again" if lesson.slug in answers else "Start"
                st.button(action, key=f"start-{lesson.slug}", on_click=start_lesson, args=(lesson,))


def _as_uri(path: Path | None) -> str:
    return f"data:image/{path.suffix[1:]};base64,{base64.b64encode(path.read_bytes()).decode()}" if path else ""


def _show_lesson(lesson: Lesson, lessons: list[Lesson]) -> None:
    """In a phone's order. On a wide screen, the pictures stand beside the rest."""
    position, dataset = lessons.index(lesson), drawing().snapshot.settings.dataset
    if missing := [name for name in (*lesson.missing_data, dataset) if not sources.is_at_hand(name)]:
        sources.offer_download(missing[0])
        st.button("All lessons", type="tertiary", on_click=leave_lessons)
        return
    signature, cases = repr(lesson.cases), len(lesson.cases)
    job = progress.start(
        "lesson", signature, lambda: course.measure(lesson), cases, outlives_moves=True, urgency=Urgency.PAGE
    )
    measured = dict(job.results[:])
    with st.container(key="lesson"):
        words, pictures, question = (st.container(key=f"lesson-{part}") for part in ("words", "pictures", "question"))
    with words:
        text.heading(lesson.title, f"lesson {position + 1} of {len(lessons)}")
        st.markdown(facts.fill(lesson.text, measured))
        if job.error:
            text.notice(job.error, "error")
        elif job.is_running:
            text.mark_unfinished()
    with question:
        _ask(lesson, measured)
        with st.container(horizontal=True, vertical_alignment="center"):
            if position:
                st.button("Previous", on_click=start_lesson, args=(lessons[position - 1],))
            if position + 1 < len(lessons):
                st.button("Next lesson", on_click=start_lesson, args=(lessons[position + 1],))
            st.button("All lessons", type="tertiary", on_click=leave_lessons)
    with pictures:
        lesson_panels.show(lesson)
        _show_controls(lesson)


def _reveal(lesson: Lesson) -> None:
    guess = session().lessons.guesses.get(lesson.slug)
    with session().workspace.changing() as workspace:
        workspace.answers[lesson.slug] = None if guess is None else guess == lesson.answer - 1
    start_lesson(lesson, is_revealed=True)


def _ask(lesson: Lesson, measured: facts.Facts) -> None:
    st.markdown(f"**Predict:** {lesson.question}")
    if not drawing().snapshot.view.revealed:
        binding = controls.entry(session().lessons.guesses, lesson.slug, "guess")
        controls.radio("Your prediction", lesson.options, binding, label_visibility="collapsed")
        st.button("Reveal", type="primary", on_click=_reveal, args=(lesson,))
        return
    openings = {True: "✓ Right:", False: "✗ Not quite. The answer:", None: "The answer:"}
    text.notice(
        f"{openings[session().workspace.answers.get(lesson.slug)]} {lesson.options[lesson.answer - 1]}", "verdict"
    )
    st.markdown(facts.fill(lesson.reveal, measured))


def _show_controls(lesson: Lesson) -> None:
    snapshot = drawing().snapshot
    is_revealed = snapshot.view.revealed
    now = panels.as_shown(lesson, is_revealed, snapshot.settings)
    has_stages = method_of(now).has_stages or lesson.picture == "decisions"
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right", gap="medium"):
        for name in lesson.controls:
            if has_stages or name not in (*MODEL_PARAMETERS, "partition"):
                with st.container(width=230):
                    _show_control(name, len(sources.load(now).class_names))
        if now != panels.staged(lesson, is_revealed):
            st.button(
                "Back to the lesson's settings", type="tertiary", on_click=start_lesson, args=(lesson, is_revealed)
            )


def _show_control(name: str, n_classes: int) -> None:
    if name in course.SWITCHES:
        controls.switch(course.SWITCHES[name], "lesson")
    elif name == "preprocessing":
        controls.preprocessing("lesson")
    elif name == "method":
        controls.choice(LIVE_METHOD, "lesson")
    elif name == "partition":
        strategies.select(has_truth=False)
    else:
        sliders.slider(SLIDERS[name], "lesson", high=max(n_classes - 1, 2) if name == FALSE_CANDIDATES.name else None)

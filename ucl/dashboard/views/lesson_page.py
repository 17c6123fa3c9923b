"""The list of lessons, and one lesson on the live model."""

import pandas as pd
import streamlit as st

from ucl._parameters import SLIDERS
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.lessons import course
from ucl.dashboard.lessons.course import Lesson
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import adopt_for_teaching, change, leave_lessons, session
from ucl.dashboard.views import decisions, pipeline, scores
from ucl.dashboard.widgets import controls, live, progress, sliders, text
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.setup.methods import LIVE_METHOD, title_of
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial

_HEIGHT = 370


def show(context: PageContext) -> None:
    lessons, problems = course.read_lessons()
    slug = session().view.lesson
    lesson = next((lesson for lesson in lessons if lesson.slug == slug), None)
    if lesson is not None:
        _show_lesson(context, lesson, lessons)
        return
    if slug:
        problems.append(f"There is no lesson called {slug!r}. Choose one below.")
    for problem in problems:
        text.notice(problem, "error")
    _show_index(lessons)


def _start(lesson: Lesson) -> None:
    visitor = session()
    if not visitor.view.lesson:
        visitor.lessons.settings_before = visitor.settings
    adopt_for_teaching(lesson.settings)
    change(lesson=lesson.slug, focus=None, sample=None)


def _show_index(lessons: list[Lesson]) -> None:
    text.paragraph(
        "A few minutes each, on the live model; no background is needed. A lesson sets up its own data, and your "
        "settings return when you come back to this list."
    )
    for number, lesson in enumerate(lessons, start=1):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            text.heading(f"{number}. {lesson.title}", "✓ answered" if lesson.slug in session().lessons.revealed else "")
            st.button("Start", key=f"start-{lesson.slug}", on_click=_start, args=(lesson,))


def _show_lesson(context: PageContext, lesson: Lesson, lessons: list[Lesson]) -> None:
    position = lessons.index(lesson)
    job = progress.start(
        "lesson",
        repr(lesson.cases),
        lambda: course.measure(lesson),
        len(lesson.cases),
        outlives_moves=True,
        urgency=Urgency.PAGE,
    )
    facts = dict(job.results[:])
    words, picture = st.columns([5, 6], gap="large")
    with words:
        text.heading(lesson.title, f"lesson {position + 1} of {len(lessons)}")
        st.markdown(course.fill(lesson.text, facts))
        if _ask(lesson):
            st.markdown(course.fill(lesson.reveal, facts))
        if job.error:
            text.notice(job.error, "error")
        with st.container(horizontal=True):
            if position:
                st.button("Previous", on_click=_start, args=(lessons[position - 1],))
            if position + 1 < len(lessons):
                st.button("Next lesson", on_click=_start, args=(lessons[position + 1],))
            st.button("All lessons", type="tertiary", on_click=leave_lessons)
    with picture:
        if context.trial.settings.dataset != lesson.settings.dataset:
            text.notice("The text is about the lesson's own data, and the picture shows yours.", "warning")
            st.button("Back to the lesson's data", on_click=_start, args=(lesson,))
        _show_picture(context, lesson.picture)
        *columns, figure = st.columns(len(lesson.controls) + 1, vertical_alignment="center")
        for column, name in zip(columns, lesson.controls, strict=True):
            with column:
                _show_control(name)
        with figure:
            _show_watched(_rival(context.trial) if lesson.picture == "comparison" else context.trial, lesson.watch)


def _reveal(lesson: Lesson) -> None:
    session().lessons.revealed.add(lesson.slug)
    if lesson.shows:
        adopt_for_teaching(lesson.cases[lesson.shows])


def _ask(lesson: Lesson) -> bool:
    """Show the question, and return whether its answer has been revealed."""
    is_revealed = lesson.slug in session().lessons.revealed
    st.markdown(f"**Predict:** {lesson.question}")
    binding = controls.entry(session().lessons.guesses, lesson.slug, "guess")
    guess = controls.radio(
        "Your prediction", lesson.options, binding, disabled=is_revealed, label_visibility="collapsed"
    )
    answer = lesson.options[lesson.answer - 1]
    if not is_revealed:
        st.button("Reveal", type="primary", on_click=_reveal, args=(lesson,))
    elif guess is None:
        text.notice(f"The answer: {answer}", "verdict")
    elif guess == lesson.answer - 1:
        text.notice(f"✓ Right: {answer}", "verdict")
    else:
        text.notice(f"✗ Not quite. The answer: {answer}", "verdict")
    return is_revealed


def _show_picture(context: PageContext, name: str) -> None:
    if name == "propagation":
        pipeline.confidences(context, _HEIGHT - 40, is_playable=True)
    elif name == "decisions" and context.data.X.shape[1] == 2:
        sides = scores.with_and_without_features(context.trial)
        decisions.show(context, {scores.side_title(side): side for side in sides})
    elif name == "comparison":
        _show_comparison(context.trial)
    else:
        pictures = {
            "candidates": pipeline.candidate_sets,
            "partitions": pipeline.partitions,
            "prototypes": pipeline.prototypes,
            "features": pipeline.feature_space,
        }
        live.follow("picture", lambda context: pictures.get(name, pipeline.top_candidates)(context, _HEIGHT))


def _rival(trial: Trial) -> Trial:
    return scores.with_and_without_features(trial)[1]


def _show_comparison(trial: Trial) -> None:
    """UCL keeps its usual preprocessing, and the control sets its rival's."""
    pair = (("usual", trial.with_settings(preprocessing="auto")), ("cross-validation", _rival(trial)))
    results = [
        (title_of(side.settings), scores.fold_scores(side, progress.cross_validation(side, job_name).results[:]))
        for job_name, side in pair
    ]
    scores.split_strip(trial, results, 260, "UCL is always rescaled; the control sets its rival's features.")


def _show_control(name: str) -> None:
    if name == "preprocessing":
        controls.preprocessing("lesson")
    elif name == "method":
        controls.choice(LIVE_METHOD, "lesson")
    else:
        sliders.slider(SLIDERS[name], "lesson", high=4 if name == "r" else None)


def _show_watched(trial: Trial, metric: str) -> None:
    job = progress.cross_validation(trial)
    metric = "covering" if trial.data.y is None and METRICS[metric].needs_truth else metric

    mean = pd.Series([result.metrics.value_of(metric) for result in job.results[:]], dtype=float).mean()
    value = "…" if not job.is_complete else f"{mean:,.0f}" if METRICS[metric].is_count else text.percent(mean)
    text.stat(
        METRICS[metric].title,
        value,
        f"{title_of(trial.settings)}, mean of {job.total} {split_noun(trial.splitting)}",
        name="watched",
        is_provisional=not job.is_complete,
    )

"""A guided course on live models. Its texts are in assets/lessons/."""

import streamlit as st

from ucl.dashboard.forms import downloading
from ucl.dashboard.forms import lesson as lesson_form
from ucl.dashboard.state import commands
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets.page import choice, command, filling, read, show, write
from ucl.lessons import course
from ucl.lessons.lesson import Lesson
from ucl.panels import lessons, sources
from ucl.panels.values import Caption, Heading, Notice


def show_list(every: list[Lesson]) -> None:
    answers = session().workspace.contents.answers
    for position, (group, members) in enumerate(course.by_group(every).items()):
        write(Heading(group))
        with st.container(key=f"lesson-list-{position}"):
            for number, lesson in members.items():
                with st.container(border=True, gap="xsmall"):
                    mark = lessons.MARKS[answers[lesson.slug]] if lesson.slug in answers else ""
                    write(lessons.card(lesson, number, mark))
                    show(lessons.lesson_slips, lesson, name=f"slips-{number}")
                    action = "Start again" if mark else "Start"
                    st.button(action, key=f"start-{lesson.slug}", on_click=command(lessons.starting, lesson))
    write(Caption("Each takes a few minutes, and needs no background. Your own settings return afterwards."))


def show_sides(lesson: Lesson) -> None:
    sides = read(lambda view: lessons.sides_on_show(view.choices, lesson))
    for column, side in zip(st.columns(len(sides), gap="medium"), sides, strict=True):
        for part, panel in lessons.OF_A_SIDE.items():
            with column:
                height = filling(410, at_least=300) if panel is lessons.side_picture else 0
                show(panel, lesson, side == "start", name=f"{part}-{side}", height=height)


def show_lesson(lesson: Lesson, every: list[Lesson]) -> None:
    """The parts are in a phone's order. On a wide screen, the pictures stand beside the others."""
    if missing := [name for name in (*lesson.missing_data, choice("dataset")) if not sources.is_at_hand(name)]:
        downloading.offer(missing[0])
        st.button("All lessons", type="tertiary", on_click=command(commands.leave_lessons))
        return
    position = every.index(lesson)
    with st.container(key="lesson"):
        words, pictures, question = (st.container(key=f"lesson-{part}") for part in ("words", "pictures", "question"))
    with words:
        write(Heading(lesson.title, f"lesson {position + 1} of {len(every)}"))
        show(lessons.lesson_slips, lesson)
        show(lessons.lesson_text, lesson, lesson.text)
    with pictures:
        show_sides(lesson)
        lesson_form.show_controls(lesson)
    with question:
        with st.container():
            lesson_form.ask(lesson)
        with st.container(horizontal=True, vertical_alignment="center"):
            if position:
                st.button("Previous", on_click=command(lessons.starting, every[position - 1]))
            if position + 1 < len(every):
                st.button("Next lesson", on_click=command(lessons.starting, every[position + 1]))
            st.button("All lessons", type="tertiary", on_click=command(commands.leave_lessons))


(every, problems), slug = course.read_lessons(), choice("lesson")
if chosen := next((lesson for lesson in every if lesson.slug == slug), None):
    show_lesson(chosen, every)
else:
    if slug:
        problems.append(f"There is no lesson called {slug!r}. Choose one below.")
    write([Notice(problem, "error") for problem in problems])
    show_list(every)

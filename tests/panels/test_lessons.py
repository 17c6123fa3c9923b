import re

import pytest

from tests.panels.tab import Tab, words_in
from ucl.dashboard.state import commands
from ucl.lessons import course
from ucl.lessons.course import PICTURES
from ucl.panels import lessons
from ucl.panels.markup import render
from ucl.panels.values import Prose


def started(lesson, is_revealed=False, link="v=2"):
    tab = Tab(link)
    return tab.change(**lessons.starting(tab.choices, lesson, is_revealed))


def numbers(tab, lesson):
    return [tab.stat(lessons.side_number, lesson, is_left) for is_left in (True, False)]


@pytest.mark.slow
@pytest.mark.parametrize("slug", [lesson.slug for lesson in course.read_lessons()[0]])
def test_each_pictures_number_is_in_the_text(slug):
    lesson = course.find_lesson(slug)
    tab = started(lesson, is_revealed=True)
    prose = tab.text(lessons.lesson_text, lesson, lesson.text + lesson.reveal)
    before, after = numbers(tab, lesson)
    assert numbers(started(lesson), lesson) == [before, before] and "…" not in prose
    assert before != after or "is still" in lesson.reveal
    assert {before, after} <= set(re.findall(r"\d+%?", prose))
    assert all(tab.rendered(lessons.side_picture, lesson, is_left).html for is_left in (True, False))


def test_hidden_labels_change_no_number_and_a_moved_control_is_named():
    lesson = course.find_lesson("propagation")
    tab = started(lesson, is_revealed=True)
    shown = numbers(tab, lesson)
    assert numbers(tab.change(truth=False), lesson) == shown
    tab = started(lesson).change(beta=0.0)
    assert (numbers(tab, lesson), tab.text(lessons.side_title, lesson, False)) == ([shown[0], "33%"], "With your β = 0")


def test_the_visitors_settings_return_after_the_lessons():
    first, second = course.read_lessons()[0][:2]
    tab = started(first, link="v=2&rho=0.3&folds=2")
    tab.change(**lessons.starting(tab.choices, second))
    assert tab.change(**commands.leave_lessons(tab.choices)).settings == Tab("v=2&rho=0.3&folds=2").settings


@pytest.mark.parametrize("picture", PICTURES)
def test_a_lecturers_lesson_can_have_any_picture(picture, shared, tmp_path):
    released = (shared / "released/9-own-lesson.md").read_text(encoding="utf-8")
    (path := tmp_path / "9-mine.md").write_text(released.replace("top-candidates", picture), encoding="utf-8")
    lesson = course.read_lesson(path)
    tab = started(lesson, is_revealed=True)
    assert all(tab.rendered(lessons.side_picture, lesson, is_left).html for is_left in (True, False))
    assert "…" not in numbers(tab, lesson) and tab.text(lessons.lesson_text, lesson, lesson.reveal).startswith(
        "With one, "
    )


def test_a_lessons_markdown_has_emphasis_tables_and_formulas_but_no_html():
    markup = render(Prose("**Bold** $\\beta^2$ costs $5 or $6 <script>\n\n| a |\n|---|\n| b |")).html
    assert all(tag in markup for tag in ("<strong>", "<msup>", "<table>")) and "<script>" not in markup
    assert "costs $5 or $6 <script>" in words_in(markup)

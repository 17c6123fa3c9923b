"""A guided course on the live model. Its texts are in assets/lessons/."""

from ucl.dashboard import course, lesson_view, text
from ucl.dashboard.state import session
from ucl.dashboard.visit import current

lessons, problems = course.read_lessons()
slug = session().view.lesson
lesson = next((lesson for lesson in lessons if lesson.slug == slug), None)
if lesson is not None:
    lesson_view.show_lesson(current(), lesson, lessons)
else:
    for problem in problems + [f"There is no lesson called {slug!r}. Choose one below."] * bool(slug):
        text.notice(problem, "error")
    lesson_view.show_index(lessons)

"""A guided course on the live model. Its texts are in assets/lessons/."""

from ucl.dashboard.lessons import course
from ucl.dashboard.state.page_context import current
from ucl.dashboard.state.session import session
from ucl.dashboard.views import lesson_page
from ucl.dashboard.widgets import text

lessons, problems = course.read_lessons()
slug = session().view.lesson
lesson = next((lesson for lesson in lessons if lesson.slug == slug), None)
if lesson is not None:
    lesson_page.show_lesson(current(), lesson, lessons)
else:
    for problem in problems + [f"There is no lesson called {slug!r}. Choose one below."] * bool(slug):
        text.notice(problem, "error")
    lesson_page.show_index(lessons)

"""A guided course on the live model. Its texts are in assets/lessons/."""

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import lesson_page

lesson_page.show(current())

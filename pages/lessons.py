"""A guided course on live models. Its texts are in assets/lessons/."""

from ucl.dashboard.views import lesson_page

lesson_page.show()

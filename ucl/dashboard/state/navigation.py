"""From the browser's address to the visitor's choices. The browser alone writes the address (assets/web/address.js)."""

from collections.abc import Mapping

from ucl.dashboard.page_list import PAGES, Rows
from ucl.dashboard.state import address, commands
from ucl.dashboard.state.session import Session
from ucl.experiments.setup.preparation import with_dataset
from ucl.experiments.setup.settings import UPLOAD
from ucl.lessons import course
from ucl.lessons.sides import for_the_address
from ucl.panels.choices import Changes, Choices

_WITHOUT_THE_UPLOAD = (
    "This link was made with an uploaded file, which a link can't carry. Its settings are shown on the default "
    "dataset; upload the file on the Data page to see the same results."
)


def arrive_at(visitor: Session, page: str, query: Mapping[str, str], is_history_navigation: bool) -> None:
    """Believe the query only on arrival and on Back. Any other request may carry one that a move has outdated."""
    if visitor.page is None:
        visitor.change(**opening(visitor.choices, page, query), settings_before=None)
    elif is_history_navigation:
        visitor.change(**opening(visitor.choices, page, query))
    elif page not in ("lessons", visitor.page) and visitor.choices.lesson:
        visitor.change(**commands.leave_lessons(visitor.choices))
    visitor.page, settings = page, visitor.choices.settings
    if settings.dataset == UPLOAD and visitor.workspace.upload is None:
        visitor.change(settings=with_dataset(settings, address.START.dataset), notices=("Your file has been cleared.",))


def opening(choices: Choices, page: str, query: Mapping[str, str]) -> Changes:
    """Return the changes by which a link is opened."""
    if not query:
        return {}
    # A link to a lesson that has no version brings the lesson's own settings.
    lesson = None if "v" in query else course.find_lesson(query.get("lesson", ""))
    base = for_the_address(lesson.settings_when(query.get("revealed") == "1")) if lesson else None
    settings, given, notices = address.from_query(query, base)
    changes = address.defaults_on(page) | given
    if settings.dataset == UPLOAD and choices.upload is None:
        settings = with_dataset(settings, address.START.dataset)
        changes |= {"focus": None, "sample": None}
        if PAGES[page].rows is not Rows.NONE:
            notices.append(_WITHOUT_THE_UPLOAD)
    if not changes["drawing"] and page != "playground":
        del changes["drawing"]  # other pages' links leave it out, and it must still be there on the Playground
    if changes["lesson"] != choices.lesson:
        changes["guess"] = None
    is_in_a_lesson = bool(changes["lesson"]) and page == "lessons"
    return changes | {"settings": settings, "notices": tuple(notices), "are_settings_taught": is_in_a_lesson}

"""From the browser's address to the visitor's choices. The browser alone writes the address (assets/web/address.js)."""

from collections.abc import Mapping

from ucl.dashboard.page_list import PAGES, Rows
from ucl.dashboard.state import address, commands, started_with
from ucl.dashboard.state.session import Session
from ucl.lessons import course
from ucl.lessons.sides import for_the_address
from ucl.panels.choices import Changes, Choices, find_upload
from ucl.trials.preparation import with_dataset
from ucl.trials.settings import UPLOAD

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
    is_at_her_work = page in ("data", "results") and visitor.choices.settings.dataset == UPLOAD
    visitor.change(is_returning=not is_at_her_work and _is_welcomed_on(visitor, page))
    visitor.page, settings = page, visitor.choices.settings
    if settings.dataset == UPLOAD and visitor.choices.upload is None:
        on_other_data = with_dataset(settings, address.START.dataset)
        visitor.change(settings=on_other_data, upload_id="", notices=("Your file has been removed.",))


def _is_welcomed_on(visitor: Session, page: str) -> bool:
    """The offer to go on with stored work stands on the first page of a visit, until she leaves that page."""
    if started_with.has_data():
        return False
    if visitor.page is None:
        return not visitor.workspace.contents.is_empty or bool(visitor.workspace.problem)
    return page == visitor.page and visitor.choices.is_returning


def opening(choices: Choices, page: str, query: Mapping[str, str]) -> Changes:
    """Return the changes by which a link is opened."""
    if not query:
        return {}
    # A link to a lesson that has no version brings the lesson's own settings.
    lesson = None if "v" in query else course.find_lesson(query.get("lesson", ""))
    base = for_the_address(lesson.settings_when(query.get("revealed") == "1")) if lesson else None
    settings, given, notices = address.from_query(query, base)
    changes = address.defaults_on(page) | given
    upload = find_upload(choices.uploads, changes.pop("upload_id", choices.upload_id))
    if settings.dataset == UPLOAD and upload is not None:
        changes["upload_id"] = upload.id
    elif settings.dataset == UPLOAD:
        settings = with_dataset(settings, address.START.dataset)
        changes |= {"focus": None, "sample": None, "item": None}
        if PAGES[page].rows is not Rows.NONE:
            notices.append(_WITHOUT_THE_UPLOAD)
    if not changes["drawing"] and page != "playground":
        del changes["drawing"]  # other pages' links leave it out, and it must still be there on the Playground
    is_in_a_lesson = bool(changes["lesson"]) and page == "lessons"
    return changes | {"settings": settings, "notices": tuple(notices), "are_settings_taught": is_in_a_lesson}

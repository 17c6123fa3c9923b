"""The list of a visitor's checks, in which she can change or reopen any one (assets/web/checks.js)."""

from ucl._formats.words import counted
from ucl.datasets.record import UNKNOWN
from ucl.panels.own_data.resolving import as_spelled_in, checks_in, review_in, review_key
from ucl.panels.own_data.review import class_menu, item_title, rows_matching
from ucl.panels.panel import Step, panel
from ucl.panels.values import Button, Caption, Heading, Line, Notice, Value, Widget
from ucl.panels.view import View

_CHECKS_A_PAGE = 10


@panel(reads=Step.DATA | {"reviews", "review_search", "review_label", "review_page"})
def check_list(view: View) -> Value:
    review, usable, source = review_in(view), checks_in(view), view.source
    if not review:
        return None
    unusable = [row for row in review if row not in usable]
    rows = [*unusable, *_narrowed(view, list(usable)[::-1])]
    page = min(view.choices.review_page, max(len(rows) - 1, 0) // _CHECKS_A_PAGE)
    first = page * _CHECKS_A_PAGE
    shown = rows[first : first + _CHECKS_A_PAGE]
    spelled = as_spelled_in(source, review)
    entries = [
        {"row": row, "title": _title(view, row), "name": review[row][0], "isRandom": review[row][1]}
        | {"shown": spelled[row][0], "isInData": 0 <= row < len(source.X)}
        for row in shown
    ]
    matching = "" if len(rows) == len(review) else f", {len(rows):,} of which match the search and the class above"
    warning = f"Left out, since the data lacks the row or the class: {counted(len(unusable), 'check')}, listed first."
    paging: list[Value] = [
        Button("Newer", {"review_page": page - 1}, "tertiary", is_disabled=page == 0),
        Caption(f"{first + 1:,} to {first + len(shown):,} of {len(rows):,}"),
        Button("Older", {"review_page": page + 1}, "tertiary", is_disabled=first + len(shown) == len(rows)),
    ]
    return [
        Heading("Your checks", f"{len(review):,} in all{matching}; the newest come first"),
        Notice(warning, "warning") if unusable else None,
        Widget("checks", {"key": review_key(view), "classes": list(source.class_names), "checks": entries}),
        Line(paging) if len(rows) > _CHECKS_A_PAGE else None,
    ]


def _narrowed(view: View, rows: list[int]) -> list[int]:
    words, label, checks = view.choices.review_search.strip(), class_menu(view).chosen, checks_in(view)
    is_found = rows_matching(view.source, words) if words else None
    return [row for row in rows if (is_found is None or is_found[row]) and label in (UNKNOWN, checks[row].label)]


def _title(view: View, row: int) -> str:
    n_rows = len(view.source.X)
    return item_title(view.source, row) if 0 <= row < n_rows else f"row {row + 1:,} of {n_rows:,}"

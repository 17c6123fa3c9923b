"""What a new file takes from a visitor's earlier ones: the corrections to how they are read, and their checks."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ucl._formats.words import counted
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard.state.contents import Contents, Upload
from ucl.dashboard.state.storage.database import as_json
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.options import Question
from ucl.datasets.record import UNKNOWN, Dataset, later_question
from ucl.datasets.writers.dispatch import stem_and_suffix
from ucl.panels.choices import Review
from ucl.panels.own_data.resolving import as_spelled_in, upload_key
from ucl.review.matching import match_rows

Options = dict[str, Any]
Outcome = Dataset | DatasetError
_OF_THE_COLUMNS = ("sheet", "header", "separator")
"""The options that decide which columns a file is found to have."""
_OF_ONE_FILE = ("decimal", "encoding")
"""The options that say how one file was saved. Another file would be misread with them, and without an error."""


def read_like_earlier(read: Callable[[Options], Outcome], digest: str, earlier: Sequence[Upload]) -> Outcome:
    """Read a file with the corrections of the first earlier upload that has the same columns, whatever its name."""
    outcomes: dict[str, Outcome] = {}

    def read_once(options: Options) -> Outcome:
        if (key := as_json(options)) not in outcomes:
            outcomes[key] = read(options)
        return outcomes[key]

    for upload in earlier:
        if upload.digest == digest and upload.options:
            return read_once(upload.options)
    for upload in (upload for upload in earlier if upload.options):
        with suppress(DatasetError):  # its stored copy is damaged, so its columns are not known
            for options in _ways_to_read(upload):
                columns = {*read_once({name: options[name] for name in _OF_THE_COLUMNS if name in options}).roles}
                outcome = read_once(options) if _has_columns_of(upload, columns, options) else None
                if isinstance(outcome, Dataset | Question):
                    return outcome
    return read_once({})


def _ways_to_read(upload: Upload) -> list[Options]:
    """A download can differ from its original: an .xls sheet becomes CSV, and a table without headings gets some.

    In a workbook those are on a new sheet, which must be tried before the old one.
    """
    options = {name: value for name, value in upload.options.items() if name not in _OF_ONE_FILE}
    as_download = {name: value for name, value in options.items() if name not in ("header", "sheet")}
    reading = upload.read().reading
    return [options, as_download] if reading and reading.has_header else [as_download, options]


def _has_columns_of(upload: Upload, columns: set[str], options: Options) -> bool:
    theirs = {*upload.read().roles} - {*ADDED_COLUMNS}
    return columns == theirs if options.get("header") is False else columns >= theirs


class CarriedChecks(NamedTuple):
    checks: Review
    note: str
    """How many checks were carried over, and how many were not."""


def carry_checks(
    contents: Contents, earlier: Upload, data: Dataset, own: Review, is_asked_for: bool = False
) -> CarriedChecks:
    """Return the checks of `earlier` that belong to rows of `data`, except where its `own` name another class.

    Unless the visitor has asked for it, nothing is carried where the rows may be alike by chance.
    """
    old = earlier.read()
    checks, match = as_spelled_in(old, contents.reviews.get(upload_key(earlier, old), {})), match_rows(old, data)
    theirs = f"the {counted(len(checks), 'check')} that you made in {earlier.name}"
    if match.doubt and not is_asked_for:
        can_copy = (match.new_rows != UNKNOWN).any()
        remedy = " If it holds the same items, choose “Copy its checks” under “Your files”." if can_copy else ""
        return CarriedChecks({}, f"None of {theirs} carried over, since {match.doubt}. That file is kept.{remedy}")
    cleared = {row: data.class_names[label] for row, label in data.reading.cleared.items()} if data.reading else {}
    carried: dict[int, tuple[str, bool]] = {}
    causes: Counter[str] = Counter()
    for old_row, check in checks.items():
        row = int(match.new_rows[old_row]) if 0 <= old_row < len(old.X) else UNKNOWN
        if row == UNKNOWN:
            causes["row is changed or gone"] += 1
        elif check[0] not in data.class_names:
            causes["class is gone"] += 1
        elif own.get(row, check)[0] != check[0]:
            causes["row is checked otherwise here"] += 1
        elif cleared.get(row) == check[0] and row not in own:
            causes["mark is cleared here"] += 1
        else:
            carried[row] = own.get(row, check)
    if len(carried) == len(checks):
        return CarriedChecks(carried, f"All of {theirs} carried over.")
    why = ", ".join(f"{number:,} whose {cause}" for cause, number in causes.items())
    counts = f"Of {theirs}, {len(carried):,} carried over and {len(checks) - len(carried):,} did not ({why})."
    return CarriedChecks(carried, f"{counts} The earlier file is kept with all its checks, under “Your files”.")


def checks_for_new_file(
    contents: Contents, name: str, data: Dataset, own: Review, in_use: Upload | None
) -> CarriedChecks:
    """Carry checks from the checked file that is most likely an earlier version of this one, if there is any.

    The candidates are the files of the same name, the tab's file, and the file that was used last.
    """
    checked = [upload for upload in contents.uploads.values() if contents.checks_of(upload)]
    likely = [upload for upload in checked if upload is in_use or _stem(upload.name) == _stem(name)]
    attempts = []
    for upload in dict.fromkeys([*likely, *checked[:1]]):
        with suppress(DatasetError, WorkerFailed):  # it can't be read now, which the page says when it is opened
            if later_question(upload.read()) != later_question(data):
                continue
            attempts.append(carry_checks(contents, upload, data, own))
            if attempts[-1].checks:
                return attempts[-1]
    return attempts[0] if attempts else CarriedChecks({}, "")


def _stem(name: str) -> str:
    return stem_and_suffix(name)[0].casefold()

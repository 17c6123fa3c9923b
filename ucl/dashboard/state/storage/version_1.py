"""Reading a workspace of version 1, which was one JSON record, into today's tables."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ucl.dashboard.state.storage.database import as_json, upload_id


def import_record(record: Mapping[str, Any], database: sqlite3.Connection) -> None:
    """Add what the tables lack, so that an import that was interrupted can be run again.

    An entry that has the wrong shape is kept as it is, in the table `unreadable`.
    """

    @contextmanager
    def setting_aside(what: str, entry: Any) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, OverflowError, sqlite3.ProgrammingError):
            database.execute("INSERT OR IGNORE INTO unreadable VALUES (?, ?)", (what, as_json(entry)))

    def part(name: str, kind: type) -> Any:
        with setting_aside(f"the list of {name}", record.get(name)):
            return _checked(record[name], kind)
        return kind()

    upload_ids = {}
    for key, checks in part("reviews", dict).items():
        with setting_aside("one dataset's checks", checks):
            database.execute("INSERT OR IGNORE INTO reviews VALUES (?)", (key,))
            for check in _checked(checks, list):
                with setting_aside("a check", check):
                    database.execute("INSERT OR IGNORE INTO checks VALUES (NULL, ?, ?, ?, ?)", (key, *check))
    for place, entry in enumerate(part("uploads", list)):
        with setting_aside("a file", entry):
            upload_ids[place] = _import_upload(database, record, place)
    for pin in part("pins", list):
        with setting_aside("a pin", pin):
            upload = "" if pin["upload"] is None else upload_ids[pin["upload"]]
            values = (as_json(pin["query"]), pin["title"], upload)
            database.execute("INSERT OR IGNORE INTO pins VALUES (NULL, ?, ?, ?)", values)
    for answer in part("answers", dict).items():
        with setting_aside("an answer to a lesson", answer):
            database.execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", answer)


def _import_upload(database: sqlite3.Connection, record: Mapping[str, Any], place: int) -> str:
    entry = record["uploads"][place]
    name, digest, options = entry["name"], entry["file"], _checked(entry["options"], dict)
    is_multi_label = place == record.get("multi_label_upload")
    last_use = int(is_multi_label or place == record.get("upload"))
    values = (upload_id(name, digest, options), name, digest, as_json(options), is_multi_label, "", "", last_use)
    database.execute("INSERT OR IGNORE INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
    return values[0]


def _checked(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"Expected a {kind.__name__}.")
    return value

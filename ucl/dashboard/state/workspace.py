"""What a visitor would hate to lose: her files, her checks and her pins. All her tabs share it, on any server.

Each change is one small transaction. It is either stored, and then shown, or refused with a `Refusal`.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from ucl.dashboard.state.contents import READ_AS, Contents, Pin, Upload, load
from ucl.dashboard.state.storage.database import StorageError, Store, as_json
from ucl.panels.choices import ResultFile, Review

MOST_UPLOADS, MOST_PINS = 30, 20
_MOST_RESULT_FILES = 3
_NEXT_USE = "(SELECT coalesce(max(last_use), 0) + 1 FROM uploads)"


class Refusal(Exception):
    """A change was not made. The message tells the visitor why."""


class Workspace:
    def __init__(self, store: Store) -> None:
        self.store, self.contents = store, Contents()
        self.result_files: dict[str, ResultFile] = {}
        """The last few that she opened, by their ids. They are only held in memory, where they outlast a reload."""
        self._lock = threading.RLock()
        self._revision: object = object()
        self._read_failure = self._write_failure = ""
        self.refresh()

    @property
    def problem(self) -> str:
        """Why the store can't be read, or why the last change failed; empty if all is well."""
        return self._read_failure or self._write_failure

    def refresh(self) -> None:
        """Take up whatever another server has stored."""
        with self._lock:
            try:
                with self.store.reading() as database:
                    self._load(database)
                self._read_failure = ""
            except StorageError as error:
                self._read_failure = str(error)

    def _load(self, database: sqlite3.Connection) -> None:
        revision = database.execute("SELECT token FROM revision").fetchone()
        if revision is None or revision != self._revision:
            self.contents, self._revision = load(database, self.store.file, self.contents.uploads), revision

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        """Within this, `contents` is what is stored, and no other writer can change it."""
        with self._lock:
            try:
                with self.store.writing() as database:
                    self._load(database)
                    yield database
                self._write_failure = ""
            except StorageError as error:
                self._write_failure = str(error)
                raise Refusal(str(error)) from error
            finally:
                self.refresh()

    def add_upload(
        self, upload: Upload, content: bytes, review_key: str, checks: Review, notes: Sequence[str] = ()
    ) -> None:
        """Store a file beside the others. It starts with `checks`, unless checks of its rows are stored already."""
        try:
            with self._changing() as database:
                self._remove_superseded(database, upload, review_key)
                n_others = database.execute("SELECT count(*) FROM uploads WHERE id != ?", (upload.id,)).fetchone()[0]
                if n_others >= MOST_UPLOADS:
                    raise Refusal(f"{MOST_UPLOADS} files are stored already. Remove one under “Your files”.")
                self.store.add_file(upload.digest, content)
                options = as_json(upload.options | {READ_AS: upload.read_as})
                described = (upload.id, upload.name, upload.digest, options, upload.is_multi_label)
                values = (*described, review_key, "\n".join(notes))
                database.execute(f"REPLACE INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?, {_NEXT_USE})", values)
                if checks:
                    _start_review(database, review_key, checks)
        finally:
            self._remove_unused_files_if_possible()
        if stored := self.contents.uploads.get(upload.id):
            stored.data = upload.data

    def _remove_superseded(self, database: sqlite3.Connection, upload: Upload, review_key: str) -> None:
        """Remove the earlier readings of a file that is being corrected, unless a pin or a check needs them."""
        contents = self.contents
        for other in contents.uploads.values():
            has_other_checks = contents.checks_of(other) and contents.review_keys[other.id] != review_key
            is_needed = has_other_checks or any(pin.upload is other for pin in contents.pins)
            if (other.name, other.digest) == (upload.name, upload.digest) and not is_needed:
                database.execute("DELETE FROM uploads WHERE id = ?", (other.id,))

    def bring_forward(self, upload: Upload) -> None:
        """Make this the upload that a new tab opens."""
        with self._changing() as database:
            database.execute(f"UPDATE uploads SET last_use = {_NEXT_USE} WHERE id = ?", (upload.id,))

    def remove_upload(self, upload: Upload) -> None:
        """Its pins go with it, and so do its checks unless another upload shares them."""
        with self._changing() as database:
            keys = dict(self.contents.review_keys)
            key = keys.pop(upload.id, None)
            database.execute("DELETE FROM uploads WHERE id = ?", (upload.id,))
            database.execute("DELETE FROM pins WHERE upload = ?", (upload.id,))
            if key not in keys.values():
                database.execute("DELETE FROM checks WHERE review = ?", (key,))
                database.execute("DELETE FROM reviews WHERE key = ?", (key,))
        self._remove_unused_files_if_possible()
        if all(each.digest != upload.digest for each in self.uploads) and self.store.file(upload.digest):
            raise Refusal(f"{upload.name} is off the list, but its file could not be deleted. Use “Clear them”.")

    @property
    def uploads(self) -> list[Upload]:
        return list(self.contents.uploads.values())

    def _remove_unused_files_if_possible(self) -> None:
        """This follows the commit in a transaction of its own, so that no file goes while a stored upload names it."""
        with self._lock, suppress(StorageError), self.store.writing() as database:
            if not database.execute("SELECT 1 FROM unreadable").fetchone():  # a damaged entry may name any file
                self.store.keep_only({digest for (digest,) in database.execute("SELECT digest FROM uploads")})

    def set_check(self, key: str, row: int, check: tuple[str, bool] | None, was: str | None, brought: Review) -> None:
        """Settle a row, or with None reopen it.

        `was` is the class that the visitor saw the row checked as, if any. If another is stored, she has not seen
        that check, and it stays. `brought` is the review to start from if none is stored under `key`.
        """
        with self._changing() as database:
            stored = self.contents.reviews.get(key, brought).get(row)
            now = stored[0] if stored else None
            if now == (check[0] if check else None):
                return
            if now != was:
                change = "reopened" if now is None else f"checked as “{now}”"
                raise Refusal(f"It has been {change} in another tab. You can change that under “Your checks”.")
            _start_review(database, key, brought)
            if check is None:
                database.execute("DELETE FROM checks WHERE review = ? AND row = ?", (key, row))
            else:  # a changed check keeps its place in the order of checking
                place = "(SELECT position FROM checks WHERE review = ?1 AND row = ?2)"
                database.execute(f"REPLACE INTO checks VALUES ({place}, ?1, ?2, ?3, ?4)", (key, row, *check))
            database.execute(f"UPDATE uploads SET last_use = {_NEXT_USE} WHERE digest = ?", (key.partition(" ")[0],))

    def add_checks(self, upload: Upload, key: str, checks: Review, notes: Sequence[str]) -> None:
        """Add checks to an upload's rows that have none, with notes that say where they came from."""
        with self._changing() as database:
            database.execute("INSERT OR IGNORE INTO reviews VALUES (?)", (key,))
            _insert_checks(database, key, checks)
            database.execute("UPDATE uploads SET note = ?, review = ? WHERE id = ?", ("\n".join(notes), key, upload.id))

    def add_pin(self, pin: Pin) -> None:
        with self._changing() as database:
            if pin.upload is not None and pin.upload.id not in self.contents.uploads:
                raise Refusal(f"{pin.upload.name} has been removed or corrected in another tab.")
            if pin not in self.contents.pins and len(self.contents.pins) >= MOST_PINS:
                raise Refusal(f"{MOST_PINS} runs are pinned already. Remove one on the Results page.")
            values = (*_identity_of(pin), pin.title)
            database.execute("INSERT OR IGNORE INTO pins (query, upload, title) VALUES (?, ?, ?)", values)

    def remove_pin(self, pin: Pin) -> None:
        with self._changing() as database:
            database.execute("DELETE FROM pins WHERE query = ? AND upload = ?", _identity_of(pin))

    def hold_result_file(self, result_id: str, file: ResultFile) -> None:
        others = [item for item in self.result_files.items() if item[0] != result_id]
        self.result_files = dict([*others, (result_id, file)][-_MOST_RESULT_FILES:])

    def record_answer(self, slug: str, is_right: bool | None) -> None:
        """A lesson keeps the best mark that it was ever given."""
        with self._changing() as database:
            best = max(self.contents.answers.get(slug), is_right, key=[None, False, True].index)
            database.execute("REPLACE INTO answers VALUES (?, ?)", (slug, best))

    def remove_damage(self) -> None:
        with self._changing() as database:
            for damage in self.contents.damage:
                database.execute(damage.removal, damage.arguments)
        self._remove_unused_files_if_possible()

    def clear(self) -> None:
        with self._lock:
            try:
                self.store.clear()
                self.contents, self.result_files, self._write_failure = Contents(), {}, ""
            except StorageError as error:
                self._write_failure = str(error)
                raise Refusal(str(error)) from error
            finally:
                self.refresh()


def _identity_of(pin: Pin) -> tuple[str, str]:
    return as_json(pin.query), pin.upload.id if pin.upload else ""


def _start_review(database: sqlite3.Connection, key: str, checks: Review) -> None:
    """Store a review's first checks. A review that has been started is left as it is, even if it is now empty."""
    if database.execute("INSERT OR IGNORE INTO reviews VALUES (?)", (key,)).rowcount:
        _insert_checks(database, key, checks)


def _insert_checks(database: sqlite3.Connection, key: str, checks: Review) -> None:
    rows = [(key, row, *check) for row, check in checks.items()]
    database.executemany("INSERT OR IGNORE INTO checks VALUES (NULL, ?, ?, ?, ?)", rows)

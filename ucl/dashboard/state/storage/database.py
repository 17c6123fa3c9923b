"""The tables of a workspace, what any place that keeps them must offer, and the place that keeps them in memory."""

import hashlib
import json
import sqlite3
import weakref
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, Protocol

from ucl.panels.choices import FILE_PREFIX

TABLES = {
    "uploads": "id PRIMARY KEY, name, digest, options, is_multi_label, review, note, last_use",
    "pins": "number INTEGER PRIMARY KEY AUTOINCREMENT, query, title, upload, UNIQUE (query, upload)",
    "reviews": "key PRIMARY KEY",
    "checks": "position INTEGER PRIMARY KEY, review, row, class_name, is_random, UNIQUE (review, row)",
    "answers": "lesson PRIMARY KEY, is_right",
    "unreadable": "what, entry, UNIQUE (what, entry)",
    "revision": "number INTEGER PRIMARY KEY, token",
}


class StorageError(Exception):
    """Something could not be stored, read or deleted. The message is for the visitor."""


class Store(Protocol):
    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Open a transaction that sees one state of the tables, and changes nothing."""

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """Open a transaction that no other writer runs beside. It is stored whole or not at all."""

    def file(self, digest: str) -> bytes | None: ...

    def add_file(self, digest: str, content: bytes) -> None:
        """Call this within `writing`, so that no other server removes the file before an upload names it."""

    def keep_only(self, digests: set[str]) -> None:
        """Remove all other files. Call this within `writing`."""

    def clear(self) -> None: ...


@contextmanager
def transaction(database: sqlite3.Connection, is_writing: bool) -> Iterator[sqlite3.Connection]:
    """Run a transaction on a connection in autocommit mode, in which all the tables exist."""
    database.execute("BEGIN IMMEDIATE" if is_writing else "BEGIN")
    try:
        for table, columns in TABLES.items():
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        yield database
        if is_writing:
            # The token is random, since a counter would start again after a workspace is cleared.
            database.execute("REPLACE INTO revision VALUES (1, hex(randomblob(8)))")
            database.commit()
    finally:
        database.rollback()


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def as_json(value: Any) -> str:
    """Equal values get equal texts, so that a column of them can be unique."""
    return json.dumps(value, sort_keys=True)


def upload_id(name: str, digest: str, options: Mapping[str, Any]) -> str:
    """Return the name, on every server, of one file as it is read in one way."""
    return digest[:FILE_PREFIX] + digest_of(as_json([name, digest, options]).encode())[:FILE_PREFIX]


class Memory:
    """The store for a visitor whose work can't or mustn't be put on disk."""

    def __init__(self, original: Store | None = None) -> None:
        """Start as a copy of whatever can be read of `original`, which is never written to."""
        self._database = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._original = original
        self.files: dict[str, bytes] = {}
        if original is not None:
            with suppress(StorageError), original.reading() as source, self.writing() as copy:
                for table in TABLES:
                    for row in source.execute(f"SELECT * FROM {table}"):
                        copy.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self._database, is_writing=False)

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self._database, is_writing=True)

    def file(self, digest: str) -> bytes | None:
        return self.files.get(digest) or (self._original.file(digest) if self._original else None)

    def add_file(self, digest: str, content: bytes) -> None:
        self.files[digest] = content

    def keep_only(self, digests: set[str]) -> None:
        self.files = {digest: content for digest, content in self.files.items() if digest in digests}

    def clear(self) -> None:
        """Clear the original too, since the visitor is told that nothing of hers is left."""
        if self._original is not None:
            self._original.clear()
        self.files = {}
        with self.writing() as database:
            for table in TABLES:
                database.execute(f"DELETE FROM {table}")

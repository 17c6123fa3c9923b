"""A workspace's store for a visitor whose work can't or mustn't be put on disk."""

import sqlite3
import weakref
from contextlib import AbstractContextManager, suppress

from ucl.dashboard.state.storage.database import TABLES, StorageError, Store, transaction


class Memory:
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

"""Visitors' folders on the server's disk. Each holds a database, the files that it names, and a header.

Several servers may use one folder at once, and any may be killed at any moment. SQLite's lock orders their writes.
"""

import json
import os
import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from ucl._formats.files import remedy_for, write_atomically
from ucl.dashboard.background.budget import TOTAL_BYTES
from ucl.dashboard.state.storage import version_1
from ucl.dashboard.state.storage.database import StorageError, digest_of, transaction

FORMAT, VERSION = "ucl-workspace", 2
# The header has the name of version 1's record, so that an earlier release sees a later version and leaves it alone.
_HEADER = "workspace.json"
# Nothing but SQLite may open the database: on POSIX, closing any handle on a file drops the process's locks on it.
_DATABASE = "workspace.sqlite3"
_DIGEST = re.compile("[0-9a-f]{64}")
_SECONDS_A_DAY = 86_400
_SECONDS_TO_WAIT_FOR_A_WRITER = 30
_LEFT_AS_IT_IS = "It is left as it is, and nothing new is stored until you clear it."


def keep_days() -> float | None:
    """Return how long a hosted visitor's work is kept after her last visit, if the host has set a limit."""
    chosen = os.environ.get("UCL_KEEP_DAYS")
    if chosen and not chosen.replace(".", "", 1).isdecimal():
        raise ValueError(f"UCL_KEEP_DAYS must be a number of days, or 0 to store nothing; got {chosen!r}.")
    return float(chosen) if chosen else None


def root() -> Path:
    chosen = os.environ.get("UCL_STATE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("ucl-explorer") / "workspaces"


class Folder:
    def __init__(self, secret: str, is_hosted: bool = False) -> None:
        """The folder's name does not give the secret away. Only a server that hosts others limits what it keeps."""
        self.path, self.is_hosted = root() / digest_of(secret.encode()), is_hosted
        self.keep_days = keep_days() if is_hosted else None
        self._database = self.path / _DATABASE

    def note_visit(self) -> None:
        """Count the days to the folder's expiry from now, unless it has expired already."""
        with suppress(OSError, StorageError):
            if _has_expired(self.path):
                self.clear()
            os.utime(self.path / _HEADER)
            if self._header().get("version") == VERSION:
                self._renew_header()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Reading writes nothing, so a workspace of version 1 opens on a full disk too."""
        with _reporting("What this browser had stored can't be read ({cause}). It is left as it is."):
            header = self._header()
            with self._connect(self._database.exists()) as database, transaction(database, is_writing=False):
                if header.get("version") == 1:
                    version_1.import_record(header, database)
                yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with _reporting("The server can't store anything now ({cause}). Whoever runs it can mend that: {remedy}"):
            is_of_version_1 = self._header().get("version") == 1
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.mkdir(mode=0o700, exist_ok=True)
            with self._connect(is_on_disk=True) as database:
                if is_of_version_1:
                    self._migrate(database)
                with transaction(database, is_writing=True):
                    self._renew_header()
                    yield database

    def _connect(self, is_on_disk: bool) -> closing[sqlite3.Connection]:
        place = self._database if is_on_disk else ":memory:"
        return closing(sqlite3.connect(place, timeout=_SECONDS_TO_WAIT_FOR_A_WRITER, isolation_level=None))

    def _migrate(self, database: sqlite3.Connection) -> None:
        """Commit the old record's contents. Only after that may the header take the record's place."""
        with transaction(database, is_writing=True):
            if (record := self._header()).get("version") == 1:  # another server may have had the lock first
                version_1.import_record(record, database)

    def _header(self) -> dict[str, Any]:
        """Return an empty header if there is none. The database does not need it, so a damaged one counts as none."""
        try:
            header = json.loads((self.path / _HEADER).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except ValueError:
            header = None
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            if self._database.exists():
                return {}
            raise StorageError(f"What this browser had stored is damaged: {_HEADER} can't be read. {_LEFT_AS_IT_IS}")
        if header.get("version") not in (1, VERSION):
            raise StorageError(f"What this browser had stored is from a later release. {_LEFT_AS_IT_IS}")
        if header["version"] == VERSION and not self._database.exists():
            raise StorageError(f"What this browser had stored is damaged: {_DATABASE} is missing. {_LEFT_AS_IT_IS}")
        return header

    def _renew_header(self) -> None:
        header = {"format": FORMAT, "version": VERSION, "keep_days": self.keep_days}
        if self._header() == header:
            os.utime(self.path / _HEADER)
        else:
            write_atomically(self.path / _HEADER, json.dumps(header).encode())

    def file(self, digest: str) -> bytes | None:
        with suppress(OSError):
            return (self.path / digest).read_bytes() if _DIGEST.fullmatch(digest) else None
        return None

    def add_file(self, digest: str, content: bytes) -> None:
        if self.file(digest) == content:
            return
        if self.is_hosted and _stored_bytes() + len(content) > TOTAL_BYTES:
            raise StorageError("The server has no room left for visitors' files. Remove one of yours, or try later.")
        write_atomically(self.path / digest, content)

    def keep_only(self, digests: set[str]) -> None:
        for path in self.path.iterdir():
            is_half_written = path.suffix == ".tmp"
            if is_half_written or (_DIGEST.fullmatch(path.name) and path.name not in digests):
                path.unlink()

    def clear(self) -> None:
        """Delete the uploads first, so that whatever can't be deleted is still listed and still expires."""
        last = {_DATABASE: 1, f"{_DATABASE}-journal": 2, _HEADER: 3}
        with _reporting("Not everything could be deleted ({cause}). Try again, or tell whoever runs the server."):
            if self.path.exists():
                for path in sorted(self.path.iterdir(), key=lambda path: last.get(path.name, 0)):
                    if path.is_dir():
                        shutil.rmtree(path)
                    else:
                        path.unlink(missing_ok=True)
                self.path.rmdir()


@contextmanager
def _reporting(message: str) -> Iterator[None]:
    """Turn a failure of the disk or the database into `message`, which may name its {cause} and its {remedy}."""
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StorageError(message.format(cause=cause, remedy=remedy_for(error))) from error


def _folders() -> list[Path]:
    return [path for path in root().glob("*") if _DIGEST.fullmatch(path.name)]


def _stored_bytes() -> int:
    total = 0
    for folder in _folders():
        with suppress(OSError):  # it may be cleared meanwhile
            total += sum(path.stat().st_size for path in folder.iterdir())
    return total


def _has_expired(folder: Path) -> bool:
    """A folder expires only while the host sets a limit, and never before the date that its visitor was told."""
    limit = keep_days()
    with suppress(OSError, ValueError, KeyError, TypeError):
        promised = json.loads((folder / _HEADER).read_bytes())["keep_days"]
        days = (time.time() - (folder / _HEADER).stat().st_mtime) / _SECONDS_A_DAY
        return limit is not None and promised is not None and days > max(limit, promised)
    return False


def remove_expired() -> None:
    for folder in filter(_has_expired, _folders()):
        shutil.rmtree(folder, ignore_errors=True)

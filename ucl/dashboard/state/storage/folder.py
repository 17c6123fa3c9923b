"""Visitors' folders on the server's disk. Each holds one versioned record, and the files that it names."""

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from ucl._formats.files import write_atomically
from ucl.dashboard.background.budget import TOTAL_BYTES

FORMAT, VERSION = "ucl-workspace", 1
_RECORD = "workspace.json"
_DIGEST = re.compile("[0-9a-f]{64}")
_SECONDS_A_DAY = 86_400


def _keep_days() -> float:
    chosen = os.environ.get("UCL_KEEP_DAYS", "7")
    if not chosen.replace(".", "", 1).isdecimal():
        raise ValueError(f"UCL_KEEP_DAYS must be a number of days, or 0 to store nothing; got {chosen!r}.")
    return float(chosen)


KEEP_DAYS = _keep_days()


class StorageError(Exception):
    """Its message is for the visitor."""


def root() -> Path:
    chosen = os.environ.get("UCL_STATE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("ucl-explorer") / "workspaces"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Folder:
    def __init__(self, secret: str, keep_days: float | None) -> None:
        """Its name does not give the secret away. With no `keep_days`, it stays until it is cleared."""
        self.path, self.keep_days = root() / digest_of(secret.encode()), keep_days

    def load(self) -> dict[str, Any]:
        """Empty if nothing is stored. This counts as a visit, from which the days are counted anew."""
        path = self.path / _RECORD
        try:
            if _has_expired(self.path):
                self.clear()
            record = json.loads(path.read_bytes())
            path.touch()
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            raise StorageError("What this browser had stored can't be read.") from error
        if not isinstance(record, dict) or (record.get("format"), record.get("version")) != (FORMAT, VERSION):
            raise StorageError("What this browser had stored is from a later release of UCL Explorer.")
        return record

    def save(self, record: dict[str, Any], files: Collection[str]) -> None:
        """`files` are the digests of those that are still needed."""
        header = {"format": FORMAT, "version": VERSION, "keep_days": self.keep_days}
        self._write(_RECORD, json.dumps(header | record).encode())
        for path in self.path.iterdir():
            if _DIGEST.fullmatch(path.name) and path.name not in files:
                path.unlink(missing_ok=True)

    def add_file(self, digest: str, content: bytes) -> None:
        if self.keep_days is not None and _stored_bytes() + len(content) > TOTAL_BYTES:
            raise StorageError("The server has no room left to store your file.")
        self._write(digest, content)

    def file(self, digest: str) -> bytes | None:
        with suppress(OSError):
            return (self.path / digest).read_bytes() if _DIGEST.fullmatch(digest) else None
        return None

    def clear(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def _write(self, name: str, content: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.mkdir(mode=0o700, exist_ok=True)
            write_atomically(self.path / name, content)
        except OSError as error:
            raise StorageError(f"The server could not store your work ({error.strerror}).") from error


def _folders() -> list[Path]:
    return [path for path in root().glob("*") if _DIGEST.fullmatch(path.name)]


def _stored_bytes() -> int:
    total = 0
    for folder in _folders():
        with suppress(OSError):  # it may be cleared meanwhile
            total += sum(path.stat().st_size for path in folder.iterdir())
    return total


def _has_expired(folder: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        keep_days = json.loads((folder / _RECORD).read_bytes())["keep_days"]
        return keep_days is not None and time.time() - (folder / _RECORD).stat().st_mtime > keep_days * _SECONDS_A_DAY
    return False


def remove_expired() -> None:
    for folder in filter(_has_expired, _folders()):
        shutil.rmtree(folder, ignore_errors=True)

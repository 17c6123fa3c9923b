"""Fetching the datasets that may not be shipped, with a checksum."""

import hashlib
import io
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ucl._formats.files import write_atomically
from ucl._runtime.environment import checkpoint
from ucl.datasets.errors import DatasetError
from ucl.paths import cache_directory

_SECONDS_BETWEEN_TRIES = (0.5, 2.0)
Progress = Callable[[int, int], None]
"""Called with the bytes received and the bytes expected (0 if unknown)."""


@dataclass(frozen=True)
class Remote:
    file_name: str
    url: str
    checksum: str
    """A SHA-256, or a git blob id (40 digits)."""

    @property
    def path(self) -> Path:
        return data_directory() / self.file_name

    def matches(self, content: bytes) -> bool:
        if len(self.checksum) == 40:
            return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == self.checksum
        return hashlib.sha256(content).hexdigest() == self.checksum

    @property
    def manual_steps(self) -> str:
        return f"Download {self.url} on any machine and save it as {self.path} (UCL_DATA_DIR names that folder)."


def data_directory() -> Path:
    chosen = os.environ.get("UCL_DATA_DIR")
    return Path(chosen).expanduser() if chosen else cache_directory()


class _ProgressAdapter:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._received, self.total = progress, 0, 0

    def update(self, count: int) -> None:
        self._received += count
        self._progress(self._received, self.total)

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        """Nothing is held open."""


def download(remote: Remote, progress: Progress | None = None) -> Path:
    """The file appears only once it is whole and verified. Without `progress`, a bar is drawn on stderr."""
    pauses = list(_SECONDS_BETWEEN_TRIES)
    while (problem := _try_to_download(remote, progress)) is not None:
        if not (problem.may_pass and pauses):
            raise DatasetError(f"Could not download {remote.file_name}: {problem.cause}. {remote.manual_steps}")
        checkpoint(f"Trying again, since {problem.cause}")
        time.sleep(pauses.pop(0))
    return remote.path


class _Problem(NamedTuple):
    cause: str
    may_pass: bool


def _try_to_download(remote: Remote, progress: Progress | None) -> _Problem | None:
    import pooch

    if remote.path.exists():
        return None
    fetch = pooch.HTTPDownloader(progressbar=_ProgressAdapter(progress) if progress else True, chunk_size=1 << 16)
    content = io.BytesIO()
    try:
        fetch(remote.url, content, None)
    except OSError as error:
        response = getattr(error, "response", None)
        if response is None:
            return _Problem(f"the connection failed ({type(error).__name__})", may_pass=True)
        status = response.status_code
        return _Problem(f"the server answered HTTP {status} {response.reason}", status >= 500 or status in (408, 429))
    if not remote.matches(content.getvalue()):
        return _Problem("what arrived failed its checksum", may_pass=True)
    try:
        remote.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(remote.path, content.getvalue())  # unlike a temporary file, others can read it
    except OSError as error:
        return _Problem(f"it could not be saved ({error.strerror})", may_pass=False)
    return None

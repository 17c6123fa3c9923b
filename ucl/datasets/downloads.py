"""Fetching the datasets that may not be shipped, with a checksum."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ucl.datasets.record import DatasetError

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


def cache_directory() -> Path:
    import pooch

    return Path(pooch.os_cache("ucl-explorer"))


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
    import pooch

    fetch = pooch.HTTPDownloader(progressbar=_ProgressAdapter(progress) if progress else True, chunk_size=1 << 16)

    def fetch_verified(url: str, temporary: str, owner: Any) -> None:
        fetch(url, temporary, owner)
        if not remote.matches(Path(temporary).read_bytes()):
            raise DatasetError(
                f"The download of {remote.file_name} failed its checksum. Try again. {remote.manual_steps}"
            )

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(remote.url, None, remote.file_name, data_directory(), downloader=fetch_verified))
    except OSError as error:
        cause = f"Could not download {remote.file_name} ({type(error).__name__})."
        raise DatasetError(f"{cause} {remote.manual_steps}") from error

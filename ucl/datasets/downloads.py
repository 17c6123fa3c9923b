"""Fetching the datasets that may not be shipped, with a checksum."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from ucl._formats.files import write_atomically
from ucl.datasets.errors import DatasetError
from ucl.paths import cache_directory

_BACKOFF, _PASSING = 1.0, (408, 429, 500, 502, 503, 504)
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


def download(remote: Remote, progress: Progress | None = None) -> Path:
    """The file appears only once it is whole and verified. Without `progress`, a bar is drawn on stderr."""
    if remote.path.exists():
        return remote.path
    try:
        if not remote.matches(content := _fetch(remote.url, progress)):
            raise OSError("what arrived failed its checksum")
        remote.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(remote.path, content)  # unlike a temporary file, others can read it
    except OSError as error:
        raise DatasetError(f"Could not download {remote.file_name}: {error}. {remote.manual_steps}") from error
    return remote.path


def _fetch(url: str, progress: Progress | None) -> bytes:
    import requests

    retries = requests.adapters.Retry(2, backoff_factor=_BACKOFF, status_forcelist=_PASSING, raise_on_status=False)
    content = bytearray()
    with requests.Session() as session, tqdm(unit="B", unit_scale=True, disable=progress is not None) as bar:
        session.mount(url, requests.adapters.HTTPAdapter(max_retries=retries))
        try:
            response = session.get(url, stream=True, timeout=30)
            bar.total = int(response.headers.get("content-length", 0))
            for chunk in response.iter_content(1 << 16):
                content += chunk
                progress(len(content), bar.total) if progress else bar.update(len(chunk))
        except requests.RequestException as error:
            raise OSError(f"the connection failed ({type(error).__name__})") from error
    if not response.ok:
        raise OSError(f"the server answered HTTP {response.status_code} {response.reason}")
    return bytes(content)

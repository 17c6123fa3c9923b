"""Writing a file whole or not at all, or into a page."""

import base64
import mimetypes
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """A file that is there keeps its permissions, a link its target, and a pipe or a device is written into."""
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:
            stream.write(content)
        return
    path = path.resolve()
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                _copy_access(path, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_access(source: Path, target: Path) -> None:
    with suppress(OSError, AttributeError):  # only root may give a file away, and Windows has no owners of this kind
        os.chown(target, source.stat().st_uid, source.stat().st_gid)
    shutil.copymode(source, target)


def data_uri(name: str, content: bytes) -> str:
    # Python knows the type of WebP only from 3.13 on.
    kind = "image/webp" if name.endswith(".webp") else mimetypes.guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"

"""Writing a file whole or not at all, or into a page, and what to do when a disk refuses."""

import base64
import errno
import mimetypes
import os
import shutil
import sqlite3
import uuid
from contextlib import suppress
from pathlib import Path

_REMEDIES = {
    "Make room on the disk": (errno.ENOSPC, errno.EDQUOT, "SQLITE_FULL"),
    "Choose a folder that can be written to, or change its permissions": (
        errno.EROFS, errno.EACCES, errno.EPERM, "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM",
    ),
    "Check the path": (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG),
    "Raise the limit on the size of files": (errno.EFBIG,),
    "Raise the limit on open files": (errno.EMFILE, errno.ENFILE),
    "Try again in a moment": ("SQLITE_BUSY", "SQLITE_LOCKED"),
}  # fmt: skip


def remedy_for(error: OSError | sqlite3.Error) -> str:
    """Return a sentence that fits the cause of a failure to read or write."""
    name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    cause = error.errno if isinstance(error, OSError) else name
    return next((f"{remedy}." for remedy, causes in _REMEDIES.items() if cause in causes), "Check the disk.")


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
    except OSError as error:
        error.filename = str(path)  # the user does not know the temporary file
        raise
    finally:
        with suppress(OSError):
            temporary.unlink()


def _copy_access(source: Path, target: Path) -> None:
    with suppress(OSError, AttributeError):  # only root may give a file away, and Windows has no owners of this kind
        os.chown(target, source.stat().st_uid, source.stat().st_gid)
    shutil.copymode(source, target)


def data_uri(name: str, content: bytes) -> str:
    # Python knows the type of WebP only from 3.13 on.
    kind = "image/webp" if name.endswith(".webp") else mimetypes.guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"

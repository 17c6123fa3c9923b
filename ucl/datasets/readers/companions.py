"""The files that come with a table, in its folder or its zip: pictures, or an ARFF's labels. No path leads outside."""

import posixpath
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

_LARGEST_BYTES = 50 * 2**20

Companions = Callable[[str], bytes | None]
"""From a path, as the table gives it, to that file's content if it is there."""


def no_companions(_: str) -> None:
    return None


def _inside(path: str) -> str | None:
    path = posixpath.normpath(path.replace("\\", "/"))
    return None if re.match(r"/|\.\.(/|$)|\w+:", path) or "\0" in path else path


def in_folder(folder: Path) -> Companions:
    root = folder.resolve()

    def read(path: str) -> bytes | None:
        if (relative := _inside(path)) is None:
            return None
        try:
            file = (root / relative).resolve()  # a link may lead outside too
            is_usable = file.is_relative_to(root) and file.is_file() and file.stat().st_size <= _LARGEST_BYTES
            return file.read_bytes() if is_usable else None
        except (OSError, RuntimeError):
            return None

    return read


def in_archive(archive: zipfile.ZipFile, table: str) -> Companions:
    """Paths start at the table or at the archive's top. Files uploaded together have lost their folders."""
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    is_flat = not any("/" in name for name in sizes)

    def read(path: str) -> bytes | None:
        if (relative := _inside(path)) is None:
            return None
        beside = posixpath.join(posixpath.dirname(table), relative)
        for name in (beside, posixpath.basename(relative) if is_flat else relative):
            if 0 < sizes.get(name, 0) <= _LARGEST_BYTES:
                try:
                    return archive.read(name)
                except Exception:  # each compression has errors of its own
                    return None
        return None

    return read

"""The files that come with a table, in its folder or its zip: pictures, or an ARFF's labels. No path leads outside."""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

_LARGEST_BYTES = 50 * 2**20

Companions = Callable[[str], bytes | None]
"""From a path, as the table gives it, to that file's content if it is there."""


def no_companions(_: str) -> None:
    return None


def _inside(path: str) -> str | None:
    path = posixpath.normpath(path.replace("\\", "/"))
    return None if re.match(r"/|\.\.(/|$)|\w+:", path) or "\0" in path else path


def _ways_inside(path: str) -> list[str]:
    """Return where a file may lie. For an address on a tool's server, that is under any of its tails.

    Label Studio writes "/data/upload/3/1a2b3c4d-cat.png" for an upload, and "/data/local-files/?d=pets/cat.png".
    """
    if not re.match(r"/data/|(https?|s3|gs|azure-blob)://", path):
        return list(filter(None, [_inside(path)]))
    address = unquote(path.partition("?d=")[2] or path.partition("?")[0])
    parts = [part for part in address.split("/") if part]
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    return list(filter(None, map(_inside, [*tails, *(re.sub("^[0-9a-f]{8}-", "", tail) for tail in tails[-1:])])))


def in_folder(folder: Path) -> Companions:
    root = folder.resolve()

    def read(relative: str) -> bytes | None:
        try:
            file = (root / relative).resolve()  # a link may lead outside too
            is_usable = file.is_relative_to(root) and file.is_file() and file.stat().st_size <= _LARGEST_BYTES
            return file.read_bytes() if is_usable else None
        except (OSError, RuntimeError):
            return None

    return lambda path: next(filter(None, map(read, _ways_inside(path))), None)


def in_archive(archive: zipfile.ZipFile, table: str) -> Companions:
    """Paths start at the table or at the archive's top. Files uploaded together have lost their folders."""
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    is_flat, by_name = not any("/" in name for name in sizes), defaultdict(list)
    for name in sizes:
        by_name[posixpath.basename(name)].append(name)

    def places(path: str) -> Iterator[str]:
        for relative in (ways := _ways_inside(path)):
            yield posixpath.join(posixpath.dirname(table), relative)
            yield posixpath.basename(relative) if is_flat else relative
        for relative in ways if len(ways) > 1 else ():  # a file from a server may have been put in any folder
            if len(same_name := by_name.get(relative, [])) == 1:
                yield same_name[0]

    def read(path: str) -> bytes | None:
        name = next((name for name in places(path) if 0 < sizes.get(name, 0) <= _LARGEST_BYTES), None)
        try:
            return None if name is None else archive.read(name)
        except Exception:  # each compression has errors of its own
            return None

    return read

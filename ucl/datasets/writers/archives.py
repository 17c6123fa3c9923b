"""Changing some files in a zip archive."""

import io
import zipfile
from collections.abc import Mapping


def with_members(content: bytes, changed: Mapping[str, bytes]) -> bytes:
    """The others keep their content and their order. New ones come last."""
    written = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.infolist():
            new.writestr(member, changed[member.filename] if member.filename in changed else old.read(member))
        for name, body in changed.items():
            if name not in old.namelist():
                new.writestr(name, body)
    return written.getvalue()


def member_of(content: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive.read(name)

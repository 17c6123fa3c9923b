"""Bytes to text, in the encodings that editors and spreadsheets use."""

from contextlib import suppress
from typing import NamedTuple

from charset_normalizer import from_bytes

from ucl.datasets.errors import DatasetError

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_LEGACY = ["cp1252", "mac_roman", "cp1251", "cp932", "gb18030"]
# The library looks at five short pieces by default, and so misses the few accents in a table of numbers.
_PIECES_TO_LOOK_AT = 64


class Decoded(NamedTuple):
    text: str
    encoding: str
    notes: list[str]


def decode(content: bytes, encoding: str | None) -> Decoded:
    chosen = encoding or _detect(content)
    try:
        text = content.decode(chosen).lstrip("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise DatasetError(f"It can't be read as {chosen} ({error}). Save it as UTF-8.") from error
    if encoding or chosen in _UNICODE:
        return Decoded(text, chosen, [])
    note = f"The text is not UTF-8 and was read as {chosen}. If names look wrong, set the encoding."
    return Decoded(text, chosen, [note])


def _detect(content: bytes) -> str:
    # Valid UTF-8 needs no statistics, and the library would take some of it, such as "5 µm", for Japanese.
    with suppress(UnicodeError):
        if "\0" not in content.decode():
            return "utf_8"
    match = from_bytes(content, steps=_PIECES_TO_LOOK_AT, cp_isolation=_UNICODE + _LEGACY).best()
    if match is None:
        raise DatasetError("It is no text in a usual encoding. Name its `encoding` option, or save it as UTF-8.")
    return match.encoding

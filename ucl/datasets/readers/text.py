"""Bytes to text, in the encodings that editors and spreadsheets use."""

import re
from contextlib import suppress
from typing import NamedTuple

import chardet

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.options import listed

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
_LEGACY = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030", "mac-roman"]
_WORDS_SHOWN, _CHARACTERS_SEARCHED = 4, 100_000


class Decoded(NamedTuple):
    text: str
    encoding: str
    notes: list[str]


def decode(content: bytes, encoding: str | None) -> Decoded:
    chosen = encoding or _detect(content)
    try:
        text = content.decode(chosen).lstrip("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise DatasetError(f"It is no text in {chosen}. Name its `encoding` option, or save it as UTF-8.") from error
    if text.startswith("```"):  # it was pasted from a Markdown page
        text = re.sub(r"\A```\w*|```\s*\Z", "", text)
    if chosen in _UNICODE:
        return Decoded(text, chosen, [])
    spelling = f", which gives {listed(words)}" if (words := _words_beyond_ascii(text)) else ""
    return Decoded(text, chosen, [f"It is read as {chosen}{spelling}. If that is wrong, set the encoding option."])


def _detect(content: bytes) -> str:
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_UNICODE + _LEGACY, compat_names=False
    )
    return found["encoding"] or "utf-8"


def _words_beyond_ascii(text: str) -> list[str]:
    first = re.search(r"[^\x00-\x7f]", text)
    start = max(first.start() - 100, 0) if first else 0
    words = re.findall(r'[^\s,;|"]+', text[start : start + _CHARACTERS_SEARCHED])
    return [word for word in dict.fromkeys(words) if not word.isascii()][:_WORDS_SHOWN]


def are_same_bytes(first: str, second: str) -> bool:
    """Return whether two names are one name of a file, as it is read in two encodings."""
    return bool(_as_bytes(first) & _as_bytes(second))


def _as_bytes(name: str) -> set[bytes]:
    spellings = set()
    for encoding in ("utf-8", *_LEGACY):
        with suppress(UnicodeError):
            spellings.add(name.encode(encoding))
    return spellings

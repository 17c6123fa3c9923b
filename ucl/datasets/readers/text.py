"""Bytes to text, in the encodings that editors and spreadsheets use."""

import codecs
import re
from typing import NamedTuple

from ucl.datasets.record import DatasetError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN = ("cp1252", "mac_roman", "cp850")
_SAMPLE = 1 << 20


class Decoded(NamedTuple):
    text: str
    encoding: str
    notes: list[str]


def decode(content: bytes, encoding: str | None) -> Decoded:
    encoding = encoding or _evident_encoding(content)
    try:
        return Decoded(content.decode(encoding or "utf-8").lstrip("\ufeff"), encoding or "utf-8", [])
    except (UnicodeError, LookupError) as error:
        if encoding:
            raise DatasetError(f"It can't be read as {encoding} ({error}). Save it as UTF-8.") from error
    encoding = _guess(content[:_SAMPLE])
    note = f"The text is not UTF-8 and was read as {encoding}. If names look wrong, set the encoding."
    return Decoded(content.decode(encoding, errors="replace"), encoding, [note])


def _evident_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    head = content[:2000]
    for zeros, others, encoding in ((head[1::2], head[::2], "utf-16-le"), (head[::2], head[1::2], "utf-16-be")):
        if zeros.count(0) > len(zeros) / 2 and others.count(0) < len(others) / 20:
            return encoding
    return None


def _guess(sample: bytes) -> str:
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(len(run) > 2 for run in runs) > len(runs) / 4:
        from charset_normalizer import from_bytes

        best = from_bytes(sample).best()
        if best is not None:
            return best.encoding
    # Statistical detection fails on a few accents among numbers. Prefer the encoding that makes them common letters.
    accents = b"".join(runs)
    return max(_WESTERN, key=lambda name: len(re.findall("[ß-öø-ÿµ°€]", accents.decode(name, errors="replace"))))

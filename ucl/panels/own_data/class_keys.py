"""Which key settles an item as which class. A key that looks like a class's name means that class, or nothing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_DIGITS, _LETTERS = "1234567890", "abcdefghijklmnopqrstuvwxyz"
_NUMBER = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)?")


class ClassKeys(NamedTuple):
    fixed: list[str]
    """Each class's key, which it keeps from item to item; empty if it has none."""
    spare: list[str]
    """With too many classes for a key each, these go to each item's candidates in turn."""


def class_keys(names: Sequence[str]) -> ClassKeys:
    wanted = [_key_in(name) for name in names]
    exact = [name.casefold() for name in names]
    # Of "1" and "1 or more", the first gets the key. Of "1 up" and "1 down", neither does.
    own = [
        key if wanted.count(key) == 1 or (name == key and exact.count(key) == 1) else ""
        for name, key in zip(exact, wanted, strict=True)
    ]
    has_numbers = any(re.search(r"\d", name) for name in names)
    free = [key for key in (_LETTERS if has_numbers else _DIGITS + _LETTERS) if key not in wanted]
    if own.count("") > len(free):
        return ClassKeys(own, free)
    unused = iter(free)
    return ClassKeys([key or next(unused) for key in own], [])


def _key_in(name: str) -> str:
    """Return the one digit or lone letter that a name holds, as in "7", "class_7" or "grade B"; else nothing."""
    numbers = _NUMBER.findall(name)
    marks = [number.lstrip("0") or "0" for number in numbers] or [
        word for word in name.casefold().split() if len(word) == 1
    ]
    return marks[0] if len(marks) == 1 and marks[0] in {*_DIGITS, *_LETTERS} else ""

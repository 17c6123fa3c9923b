"""Telling running text from names, also in scripts that put no spaces between words."""

import pandas as pd

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese characters, as the inside of a character class."""
_LONGEST_NAME = 60


def _word_counts(cells: pd.Series) -> pd.Series:
    """A word without spaces has about two characters."""
    return 1 + cells.str.count(r"\s") + cells.str.count(f"[{UNSPACED}]") // 2


def has_words(cells: pd.Series) -> bool:
    return bool((_word_counts(cells) > 1).any())


def is_prose(cells: pd.Series) -> bool:
    return (
        not cells.empty
        and has_words(cells)
        and (cells.str.len().median() > _LONGEST_NAME or _word_counts(cells).median() >= 4)
    )

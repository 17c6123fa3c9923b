"""How a table's columns become features. It is learned from one file, and applied to that and to any new rows."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.companions import Companions, no_companions
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.numbers import read_numbers, read_vectors
from ucl.datasets.readers.options import FEATURE_ROLES, Role, having, listed
from ucl.datasets.readers.pictures import content_of, upright
from ucl.datasets.readers.prose import UNSPACED
from ucl.datasets.readers.table import MISSING, FileTable
from ucl.encoders import PICTURES, TEXTS, Encoder

_MOST_TEXT_FEATURES, _MOST_WORDS = 100, 20_000
_PIXEL_SIDE = 12
_ROWS_IN_CACHE = 8192
_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]{{2,}}"
"""Where a script has no spaces, each character counts as a word."""


@dataclass(frozen=True)
class Encoding:
    numbers: list[str]
    categories: dict[str, list[str]] = field(default_factory=dict)
    """Each column's levels."""
    vectors: dict[str, int] = field(default_factory=dict)
    """Each column's length."""
    texts: dict[str, Any] = field(default_factory=dict)
    """Each column's fitted TF-IDF and SVD."""
    pixels: str = ""
    """The column of pictures, if their pixels have to serve for want of other features."""
    encoded: dict[str, tuple[Encoder, int]] = field(default_factory=dict)
    """For a column of pictures or texts, its pretrained model and the length of that model's vectors."""

    @property
    def columns(self) -> list[str]:
        return [*self.numbers, *self.categories, *self.vectors, *self.learned, *filter(None, [self.pixels])]

    @property
    def learned(self) -> dict[str, int]:
        """How many features a model makes of each column. They come after the file's own."""
        of_words = {column: len(model[1].components_) for column, model in self.texts.items()}
        return of_words | {column: length for column, (_, length) in self.encoded.items()}

    @property
    def feature_names(self) -> tuple[str, ...]:
        widths = self.vectors | self.learned
        widths |= {self.pixels: 3 * _PIXEL_SIDE**2} if self.pixels else {}
        levels = (f"{column} = {level}" for column, levels in self.categories.items() for level in levels)
        places = (f"{column} {place + 1}" for column, width in widths.items() for place in range(width))
        return (*self.numbers, *levels, *places)

    def encode(
        self, table: FileTable, decimal: str | None, pictures: np.ndarray | None, files: Companions
    ) -> FloatArray:
        limits.check_shape(len(table.lines), len(self.feature_names))
        parts = list(read_numbers(table, self.numbers, decimal).values())
        parts += [_one_hot(table, column, levels) for column, levels in self.categories.items()]
        parts += [_vectors_of_length(table, column, length) for column, length in self.vectors.items()]
        parts += [model.transform(table.columns[column].tolist()) for column, model in self.texts.items()]
        parts += [_encoded(table, column, encoder, files) for column, (encoder, _) in self.encoded.items()]
        if self.pixels:
            parts.append(_pixels(self.pixels, pictures))
        X = np.empty((len(table.lines), len(self.feature_names)))
        for start in range(0, len(X) if parts else 0, _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            X[rows] = np.column_stack([part[rows] for part in parts])
        return X


def learn_encoding(
    table: FileTable,
    roles: Mapping[str, Role],
    has_pictures: bool,
    encoders: Sequence[Encoder] = (),
    files: Companions = no_companions,
) -> Encoding:
    sources = {PICTURES: having(roles, Role.IMAGE)[:1] if has_pictures else [], TEXTS: having(roles, Role.TEXT)}
    chosen = {column: encoder for encoder in encoders for column in sources[encoder.kind]}
    encoded = {column: (each, _encoded(table, column, each, files).shape[1]) for column, each in chosen.items()}
    for column, (encoder, length) in encoded.items():
        table.notes.append(f"The {encoder.kind} in {column!r} became {length} features, by {encoder.name}.")
    if not (encoded or having(roles, *FEATURE_ROLES)):
        if not has_pictures and having(roles, Role.VOTE, Role.VOTE_COUNT):
            table.notes.append("It has no features, so it is resolved from its votes alone.")
            return Encoding([])
        if not has_pictures:
            raise DatasetError(
                "It has no feature column. Add columns of numbers, or give one the role 'feature' or 'text'."
            )
        table.notes.append("With no other features, small pixels serve. An encoder's features do far better.")
        return Encoding([], pixels=having(roles, Role.IMAGE)[0])
    table.vectors |= {column: read_vectors(table, column) for column in having(roles, Role.VECTOR)}
    encoding = Encoding(
        having(roles, Role.FEATURE),
        {column: sorted(set(_levels(table.columns[column])[1]) - {""}) for column in having(roles, Role.CATEGORY)},
        {column: table.vectors[column].shape[1] for column in having(roles, Role.VECTOR)},
        {column: _text_model(table, column) for column in having(roles, Role.TEXT) if column not in encoded},
        encoded=encoded,
    )
    for column, levels in encoding.categories.items():
        table.notes.append(f"The categories in {column!r} became {len(levels)} features of 0 and 1.")
    for column, model in encoding.texts.items():
        table.notes.append(f"The text in {column!r} became {len(model[1].components_)} features, by TF-IDF and SVD.")
    return encoding


def _encoded(table: FileTable, column: str, encoder: Encoder, files: Companions) -> FloatArray:
    if column not in table.vectors:
        cells = table.columns[column].tolist()
        if encoder.kind == TEXTS:
            table.vectors[column] = encoder.encode(cells, str.encode, bytes.decode)
        else:
            table.vectors[column] = encoder.encode(cells, lambda cell: content_of(cell, files) or b"", upright)
    return table.vectors[column]


def _levels(cells: pd.Series) -> tuple[IntArray, list[str]]:
    """Each row's index into the spellings, and each spelling's level; "" for a gap."""
    codes, spellings = pd.factorize(cells)
    levels = [class_name(spelling).casefold() for spelling in spellings]
    # "none" is more often a level than a gap.
    return codes, ["" if level in MISSING and level != "none" else level for level in levels]


def _one_hot(table: FileTable, column: str, levels: list[str]) -> FloatArray:
    codes, found = _levels(table.columns[column])
    patterns = (np.array(found, dtype=object)[:, None] == np.array(levels, dtype=object)).astype(np.float32)
    patterns[[not level for level in found]] = np.nan
    if unseen := set(found) - {"", *levels}:
        n_rows = np.array([level in unseen for level in found])[codes].sum()
        table.notes.append(
            f"In {n_rows:,} row(s), {column!r} has {listed(sorted(unseen))}, which the training data lacks. "
            f"They count as none of {listed(levels)}."
        )
    return patterns.take(codes, axis=0)


def _vectors_of_length(table: FileTable, column: str, length: int) -> FloatArray:
    vectors = read_vectors(table, column)
    if vectors.shape[1] != length:
        raise DatasetError(
            f"Its vectors in {column!r} have {vectors.shape[1]} numbers, and the training data's {length}. "
            "Make them with the same model."
        )
    return vectors


def _text_model(table: FileTable, column: str) -> Any:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer

    texts = table.columns[column].tolist()
    terms = TfidfVectorizer(
        preprocessor=_plain_spelling,
        token_pattern=_WORD,
        ngram_range=(1, 2),
        min_df=2 if len(texts) > 200 else 1,
        max_features=_MOST_WORDS,
        sublinear_tf=True,
    )
    try:
        weights = terms.fit_transform(texts)
        n_features = max(min(_MOST_TEXT_FEATURES, len(texts) // 3, weights.shape[1] - 1), 1)
        with np.errstate(all="ignore"):  # texts that are all alike have no variance to share out
            svd = TruncatedSVD(n_features, random_state=0).fit(weights)
    except ValueError as error:
        raise DatasetError(f"The text in {column!r} has too few words that recur. Give it another role.") from error
    return make_pipeline(terms, svd, Normalizer())


def _plain_spelling(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _pixels(column: str, pictures: np.ndarray | None) -> FloatArray:
    from PIL import Image

    if pictures is None:
        raise DatasetError(f"None of the pictures in {column!r} can be read. Put them in one zip with the table.")
    size = (_PIXEL_SIDE, _PIXEL_SIDE)
    return np.array([np.asarray(Image.fromarray(picture).resize(size)).ravel() for picture in pictures]) / 255

"""A small dataset of the tests' own, and ways to read it from bytes."""

import io
import zipfile

import numpy as np
import pandas as pd

from tests.benchmarks.common import synthetic
from ucl.datasets import read_dataset

NAMES = ("crème", "NA", "red fox")
Y = np.arange(18) % 3
X = (np.random.default_rng(3).normal(size=(18, 2)) * [2, 3000]).round(2)
CANDIDATES = np.eye(3, dtype=bool)[Y] | (np.eye(3, dtype=bool)[(Y + 1) % 3] & (np.arange(18) < 14)[:, None])
SETS = [[NAMES[label] for label in np.flatnonzero(row)] for row in CANDIDATES]
HEADER = ["size", "mass", "candidates", "label"]


def rows(number=str, join="|".join):
    return [[number(a), number(b), join(names), NAMES[y]] for (a, b), names, y in zip(X.tolist(), SETS, Y, strict=True)]


def text(table=None, separator=",", newline="\n"):
    def quoted(cell):
        return '"' + cell.replace('"', '""') + '"' if separator in cell or '"' in cell or "\n" in cell else cell

    return "".join(separator.join(map(quoted, row)) + newline for row in table or [HEADER, *rows()])


def as_file(content, name="data.csv"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def archive(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as packed:
        for name, body in files.items():
            packed.writestr(name, body)
    return content.getvalue()


def read(content, name="data.csv", **options):
    return read_dataset(as_file(content, name), **options)


def assert_is_the_sample(data, has_names=True):
    order = [data.class_names.index(name) for name in NAMES] if has_names else [0, 1, 2]
    assert len(data.class_names) == 3
    np.testing.assert_allclose(data.X, X)
    assert np.array_equal(data.candidates[:, order], CANDIDATES)
    assert np.array_equal(data.y, np.array(order)[Y])


def _votes_on_birds():
    data, names = synthetic(120, 4, 3), np.array(["<b>crow</b>", "owl", "wren"])
    table = pd.DataFrame(data.X.round(3)).add_prefix("x")
    table["id"], table["comment"] = [f"bird-{row}" for row in range(120)], [f"seen on day {row}" for row in range(120)]
    table["rater 1"], table["rater 2"] = names[data.y], names[(data.candidates * [1, 2, 3]).argmax(axis=1)]
    return table, names[data.y]


VOTES, TRUE_BIRDS = _votes_on_birds()

"""Whatever the bytes, only a dataset or a DatasetError comes out, and never a large allocation."""

import io
import struct
import zipfile
import zlib

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tests.benchmarks.common import memory_growth
from tests.datasets import test_arrays, test_tables
from tests.datasets.samples import CANDIDATES, HEADER, X, read, rows, text
from ucl.datasets import DatasetError
from ucl.datasets.readers import limits, named_classes

ARFF = "@relation 'r -C 2'\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute 'c d' real\n"
ARFF += "@data\n1,0,2.5\n{1 1,2 3}\n0,1,'4'\n"
SEEDS = [
    *(("f.csv", content if isinstance(content, bytes) else content.encode()) for content in test_tables.FORMS.values()),
    *(("f.mat", test_arrays.FORMS[form]) for form in ("version 4", "version 5", "version 7", "nested struct") * 5),
    *[("f.arff", ARFF.encode())] * 10,
    ("f.npz", test_arrays.npz(X=X, candidates=CANDIDATES)),
    ("f.xlsx", test_tables.workbook(Data=[HEADER, *rows()])),
]
CELLS = [
    "",
    " ",
    "1",
    "0",
    "-1",
    "2.5",
    "1,5",
    "1,234",
    "inf",
    "NA",
    "a",
    "A",
    "a|b",
    "[]",
    "['a'",
    "{b}",
    "|",
    "#",
    "Total",
    "5%",
    "²",
    "\n",
]
HEADINGS = ["", "x", "y", "id", "label", "labels", "candidates", "cand_a", "cand_b", "a", "fold"]


def assert_dataset_or_error(content, name):
    try:
        data = read(content, name)
    except DatasetError as error:
        assert name in str(error)
        return
    assert data.X.ndim == 2
    assert not np.isinf(data.X).any()
    assert data.y is None or (len(data.y) == len(data.X) and data.y.max() < len(data.class_names))
    if data.candidates is not None:
        assert data.candidates.shape == (len(data.X), len(data.class_names))
        assert data.candidates.any(axis=1).all()


@settings(max_examples=500)
@given(st.sampled_from(SEEDS), st.randoms(use_true_random=False), st.lists(st.binary(max_size=3), max_size=4))
@pytest.mark.slow
def test_damaged_files(seed, random, patches):
    name, content = seed
    for patch in patches:
        start = random.randrange(len(content))
        content = content[:start] + patch + content[start + random.choice([len(patch), len(patch), 0, 9]) :]
    assert_dataset_or_error(content, name)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(HEADINGS), min_size=1, max_size=5), st.sampled_from(",;\t "), st.data())
@pytest.mark.slow
def test_odd_tables(header, separator, data):
    row = st.lists(st.sampled_from(CELLS), min_size=len(header) - 1, max_size=len(header))
    assert_dataset_or_error(text([header, *data.draw(st.lists(row, max_size=6))], separator), "f.csv")


@settings(max_examples=300)
@given(
    st.dictionaries(
        st.sampled_from(
            ["X", "y", "candidates", "folds", "te_idx", "train_data", "test_data", "train_y", "test_y", "class_names"]
        ),
        st.tuples(
            st.sampled_from([(), (0,), (2,), (5,), (5, 2), (2, 5), (5, 3), (5, 5), (5, 2, 2)]),
            st.sampled_from([[1], [0, 1, 1], [1, 2], [np.nan, 0.5], ["a", "b"]]),
        ),
        min_size=2,
    )
)
def test_odd_arrays(variables):
    assert_dataset_or_error(
        test_arrays.npz(**{name: np.resize(values, shape) for name, (shape, values) in variables.items()}), "f.npz"
    )


def test_a_sparse_index_that_runs_backwards():
    content, pointers = test_arrays.FORMS["version 5"], test_arrays.USUAL["partial_target"].indptr.astype("<i4")
    with pytest.raises(DatasetError, match="index is damaged"):
        read(content.replace(pointers.tobytes(), pointers[:-1].tobytes() + bytes(4)), "f.mat")


def npz_that_claims(shape):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive, archive.open("X.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return content.getvalue()


def mat_that_claims(n_bytes):
    packed = zlib.compress(struct.pack("<II", 14, n_bytes) + bytes(1000))
    return test_arrays.mat({}) + struct.pack("<II", 15, len(packed)) + packed


def workbook_with_a_far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD900000"] = 1
    book.save(content := io.BytesIO())
    return content.getvalue()


BOMBS = {
    "sparse.mat": lambda: test_arrays.mat(
        test_arrays.USUAL | {"data": sparse.csc_array((10**6, 1000))}, do_compression=True
    ),
    "compressed.mat": lambda: mat_that_claims(3 * 2**30),
    "v73.mat": lambda: test_arrays.mat73(lambda file: file.create_dataset("data", (10**5, 10**5), "f8", chunks=True)),
    "arrays.npz": lambda: npz_that_claims((10**6, 10**4)),
    "far.xlsx": workbook_with_a_far_cell,
    "rows.parquet": lambda: pd.DataFrame({"a": np.zeros(limits.MAX_ROWS + 1, bool)}).to_parquet(),
    "sparse.arff": lambda: (
        "@relation r\n" + "".join(f"@attribute a{i} real\n" for i in range(10**4)) + "@data\n" + "{}\n" * 10**4
    ),
    "columns.csv": lambda: "a," * 30_000 + "label\n" + "1," * 30_000 + "x\n",
    "classes.csv": lambda: "a,label\n" + "".join(f"0.5,c{i}\n" for i in range(3000)),
}


@pytest.mark.parametrize("join", ["\n1.5,".join, "|".join], ids=["labels", "one set"])
def test_far_too_many_classes_are_refused_before_they_are_told_apart(join, monkeypatch):
    monkeypatch.setattr(
        named_classes,
        "split_sets",
        lambda cells, *_: pytest.fail() if len(str(cells)) > 4e5 else {cell: [cell] for cell in cells},
    )
    with pytest.raises(DatasetError, match="the limit is 2,000 classes"):
        read("x,label\n0.5,a\n1.5," + join(f"c{number}" for number in range(60_000)))


@pytest.mark.parametrize("name", BOMBS)
@pytest.mark.slow
def test_files_past_the_limits_are_refused_before_allocating(name):
    content = BOMBS[name]()
    with memory_growth() as grown, pytest.raises(DatasetError, match="the limit is"):
        read(content, name)
    assert grown() < 100 * 2**20

"""A file that is given back reads as it did, and brings its checks."""

import io

import numpy as np
import openpyxl
import pytest

from tests.datasets import test_annotations, test_arrays, test_tables
from tests.datasets.samples import HEADER, read, rows, text
from ucl.datasets.readers.reading import Check
from ucl.datasets.writers.additions import Added
from ucl.datasets.writers.dispatch import OwnFile, name_when_added, with_added

ARFF = "% birds\r\n@relation r\r\n@attribute w real\r\n@attribute kind {'a b',c}\r\n@data\r\n"
FILES = {
    **test_tables.FORMS,
    **test_annotations.OF_SETS,
    **test_annotations.OF_VOTES,
    **{f"{name}.mat": content for name, content in test_arrays.FORMS.items()},
    "npz": test_arrays.npz(X=test_annotations.X, votes=test_annotations.VOTES),
    "xlsx": test_tables.workbook(Notes=[["hi"]], Data=[["Survey"], [], *([None, *row] for row in [HEADER, *rows()])]),
    "ods": test_annotations.ODS,
    "arff": ARFF + "1\t'a b' % sure\r\n{0 2, 1 c}, {3}\r\n3,c\r\n",
    "formulas": text([["w", "label"], ["1", "=1+1"], ["2", '-a "b"'], ["3", "=1+1"]]),
}


def give_back(content, name, marks):
    data = read(content, name)
    added = [Added(data.class_names[row % 2], 0.5, "", marks.get(row, "")) for row in range(len(data.X))]
    content = content.encode() if isinstance(content, str) else content
    return with_added(OwnFile(name, content, data.reading, data.class_names), added)


@pytest.mark.parametrize("form", FILES)
def test_it_reads_as_before_with_its_checks(form):
    name = "data.mat" if form.endswith(".mat") else "data"
    once = give_back(FILES[form], name, {0: "yes", 1: "random"})
    twice = give_back(once, name, {2: "yes"})
    before = read(FILES[form], name)
    for content, checks in ((once, {0: Check(0, False), 1: Check(1, True)}), (twice, {2: Check(0, False)})):
        after = read(content, name)
        assert (after.reading.checks, after.class_names, after.row_names) == (
            checks,
            before.class_names,
            before.row_names,
        )
        for field in ("X", "candidates", "y", "votes"):
            assert np.array_equal(getattr(after, field), getattr(before, field)), field


def test_her_own_text_stays_byte_for_byte():
    content = 'Survey\r\n"w";label\r\n"1,50";é\r\n\r\n2,5;=b\r\n# end'.encode("cp1252")
    assert give_back(content, "s.csv", {1: "yes"}).decode("cp1252").split("\r\n") == [
        "Survey",
        '"w";label;ucl_label;ucl_confidence;ucl_runner_up;ucl_checked',
        '"1,50";é;\'=b;0.5;;',
        "",
        "2,5;=b;é;0.5;;yes",
        "# end",
    ]


def test_a_workbook_keeps_its_other_sheets_and_formulas():
    content = test_tables.workbook(Data=[["w", "label"], [1, "a"], [2, "b"]], Sums=[["=SUM(Data!A2:A3)"]])
    book = openpyxl.load_workbook(io.BytesIO(give_back(content, "b.xlsx", {0: "yes"})))
    assert list(book["Data"].values)[1] == (1, "a", "a", 0.5, None, "yes")
    assert book["Sums"]["A1"].value == "=SUM(Data!A2:A3)"


def test_its_name():
    assert [name_when_added(name) for name in ("a.csv.gz", "a-resolved.xls")] == ["a-resolved.csv.gz", "a-resolved.csv"]

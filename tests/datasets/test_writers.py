"""A file that is given back reads as it did, and brings its checks."""

import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from openpyxl.worksheet.table import Table

from tests.datasets import test_annotations, test_arrays, test_tables, test_tools
from tests.datasets.samples import HEADER, archive, assert_is_the_sample, read, rows, text
from tests.datasets.test_annotations import ods, ods_row
from ucl.datasets.readers.reading import Check
from ucl.datasets.writers.additions import Added
from ucl.datasets.writers.dispatch import OwnFile, name_when_added, with_added
from ucl.datasets.writers.sheets import member_of, with_members

ARFF = "% birds\r\n@relation r\r\n@attribute w real\r\n@attribute kind {'a b',c}\r\n@data\r\n"
NUMBERED = [[1.5, 2.25, "owl"], [2.5, 1.75, "crow"], [0.5, 3.5, "owl|crow"], [4.5, 0.25, "crow"]]
FILES = {
    **test_tables.FORMS,
    **test_annotations.OF_SETS,
    **test_annotations.OF_VOTES,
    **{f"{name}.mat": content for name, content in test_arrays.FORMS.items()},
    **{name: content for name, (content, _) in test_tools.EXPORTS.items()},
    "npz": test_arrays.npz(X=test_annotations.X, votes=test_annotations.VOTES),
    "xlsx": test_tables.workbook(Notes=[["hi"]], Data=[["Survey"], [], *([None, *row] for row in [HEADER, *rows()])]),
    "ods": test_annotations.ODS,
    "headerless xlsx": test_tables.workbook(Data=[[], *([None, *row] for row in NUMBERED)]),
    "headerless ods": ods("".join(ods_row(*map(str, row)) for row in NUMBERED)),
    "npz from 0": test_arrays.npz(X=test_annotations.X, y=np.arange(len(test_annotations.X)) % 3),
    "arff": ARFF + "1\t'a b' % sure\r\n{0 2, 1 c}, {3}\r\n3,c\r\n",
    "formulas": text([["w", "label"], ["1", "=1+1"], ["2", '-a "b"'], ["3", "=1+1"]]),
}


def give_back(content, name, marks):
    data = read(content, name)
    added = [
        Added(data.class_names[row % 2], 0.5, "", marks.get(row, ""), "yes" * (row == 1), "ranking score")
        for row in range(len(data.X))
    ]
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
        '"w";label;ucl_label;ucl_confidence;ucl_runner_up;ucl_checked;ucl_flagged;ucl_confidence_is',
        '"1,50";é;\'=b;0,5;;;;ranking score',
        "",
        "2,5;=b;é;0,5;;yes;yes;ranking score",
        "# end",
    ]


def test_a_workbook_keeps_its_other_sheets_and_formulas():
    content = test_tables.workbook(Data=[["w", "label"], [1, "a"], [2, "b"]], Sums=[["=SUM(Data!A2:A3)"]])
    book = openpyxl.load_workbook(io.BytesIO(give_back(content, "b.xlsx", {0: "yes"})))
    assert list(book["Data"].values)[1] == (1, "a", "a", 0.5, None, "yes", None, "ranking score")
    assert book["Sums"]["A1"].value == "=SUM(Data!A2:A3)"


def test_a_sheet_without_headings_stays_as_it_is_beside_its_copy():
    content = test_tables.workbook(Data=NUMBERED)
    book = openpyxl.load_workbook(io.BytesIO(give_back(content, "b.xlsx", {})))
    assert [list(row) for row in book["Data"].values] == NUMBERED
    header, first, *_ = book["Data resolved"].values
    assert (header[2:4], first[:5]) == (("column 3", "ucl_label"), (*NUMBERED[0], "crow", 0.5))


@pytest.mark.parametrize("has_table", [True, False])
def test_the_added_columns_lie_inside_her_table_and_her_filter(has_table):
    book = openpyxl.load_workbook(io.BytesIO(test_tables.workbook(Data=[["Title"], ["w", "h", "label"], *NUMBERED])))
    if has_table:
        book["Data"].add_table(Table(displayName="Birds", ref="A2:C6"))
    else:
        book["Data"].auto_filter.ref = "A2:C6"
    book.save(saved := io.BytesIO())
    twice = give_back(give_back(saved.getvalue(), "b.xlsx", {}), "b.xlsx", {})
    sheet = openpyxl.load_workbook(io.BytesIO(twice))["Data"]
    if has_table:
        table = sheet.tables["Birds"]
        assert (table.ref, table.autoFilter.ref, table.column_names) == ("A2:I6", "A2:I6", [*list(sheet.values)[1]])
    else:
        assert sheet.auto_filter.ref == "A2:I6" and b"!$A$2:$I$6<" in member_of(twice, "xl/workbook.xml")


def test_the_added_columns_lie_inside_the_filter_of_an_ods_sheet():
    ranges = b'<table:database-range table:target-range-address="S.A1:S.B5"/></office:spreadsheet>'
    part = member_of(test_annotations.ODS, "content.xml").replace(b"</office:spreadsheet>", ranges)
    content = give_back(with_members(test_annotations.ODS, {"content.xml": part}), "b.ods", {})
    assert b'"S.A1:S.H5"' in member_of(content, "content.xml")


WAYS = {
    "xlsx": (
        lambda table: test_tables.workbook(Data=[[*table], *table.to_numpy(object).tolist()]),
        lambda file: pd.read_excel(file, dtype=object, engine="calamine"),
    ),
    "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "json": (lambda table: table.to_json(orient="records").encode(), lambda file: pd.DataFrame(json.load(file))),
    "csv": (lambda table: table.to_csv(index=False).encode(), lambda file: pd.read_csv(file, dtype=str)),
}


@pytest.mark.parametrize("form", WAYS)
@pytest.mark.parametrize(
    "classes", [(0, 7), (1.0, 2.0), (-2.5, 1.5), ("01", "02"), ("3", "4"), (False, True), ("+", "-"), ("-1e-3", "a  b")]
)
def test_classes_come_back_as_she_wrote_them(form, classes):
    write, read_back = WAYS[form]
    content = write(pd.DataFrame({"w": [1.5, 2.5, 0.5, 4.5], "label": classes * 2}))
    table = read_back(io.BytesIO(give_back(content, f"b.{form}", {})))
    assert set(map(repr, table["ucl_label"].tolist())) == set(map(repr, table["label"].tolist()))


@pytest.mark.parametrize("numbers", [(0, 1, 2), (3, 7, 9)])
def test_arrays_keep_her_class_numbers_and_an_earlier_export_counts_from_1(numbers):
    arrays = {"X": test_annotations.X[:6], "y": np.array(numbers * 2)}
    added = np.load(io.BytesIO(give_back(test_arrays.npz(**arrays), "b.npz", {})))
    assert added["ucl_label"][:2].tolist() == [*numbers[:2]] and added["ucl_flagged"][:2].tolist() == [0, 1]
    earlier = test_arrays.npz(**arrays, ucl_label=np.full(6, 3), ucl_checked=np.eye(6)[0])
    assert read(earlier, "b.npz").reading.checks == {0: Check(2, False)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.csv.gz", "a-resolved.csv.gz"),
        ("a-resolved.xls", "a-resolved.xls"),
        ("survey v1.2.xlsx", "survey v1.2-resolved.xlsx"),
        ("birds.2024.final.CSV", "birds.2024.final-resolved.CSV"),
        ("survey v1.2", "survey v1.2-resolved"),
    ],
)
def test_its_name(name, expected):
    assert name_when_added(name, text().encode()) == expected


def test_an_old_excel_workbook_comes_back_under_the_name_of_a_csv_file_also_in_a_zip():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for (row, column), cell in np.ndenumerate(np.array([HEADER, *rows(float)], dtype=object)):
        sheet.write(row, column, cell)
    book.save(saved := io.BytesIO())
    assert name_when_added("a.xls", saved.getvalue()) == "a-resolved.csv"
    assert name_when_added("a.xls.gz", gzipped := gzip.compress(saved.getvalue())) == "a-resolved.csv.gz"
    assert gzip.decompress(give_back(gzipped, "a.xls.gz", {})).decode("utf-8-sig").startswith("size,mass,")
    packed = give_back(archive({"survey/a.xls": saved.getvalue(), "notes.md": "Hers."}), "a.zip", {0: "yes"})
    assert zipfile.ZipFile(io.BytesIO(packed)).namelist() == ["notes.md", "survey/a-resolved.csv"]
    assert_is_the_sample(again := read(packed, "a.zip"))
    assert again.reading.checks == {0: Check(0, False)}

import gzip
import io
import json
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.datasets.samples import (
    CANDIDATES,
    HEADER,
    NAMES,
    SETS,
    X,
    Y,
    assert_is_the_sample,
    read,
    rows,
    text,
)
from ucl.datasets import DatasetError, read_dataset
from ucl.datasets.readers import limits
from ucl.datasets.template import TEMPLATE


def with_cell(row, column, value):
    table = [HEADER, *rows()]
    table[row][column] = value
    return text(table)


def with_column(heading, cells):
    return text([[heading, *HEADER], *([str(cell), *row] for cell, row in zip(cells, rows(), strict=True))])


def flags(headings, marks=("0", "1")):
    body = [
        [*row[:2], *(marks[int(flag)] for flag in offered), row[3]]
        for row, offered in zip(rows(), CANDIDATES, strict=True)
    ]
    return text([["size", "mass", *headings, "label"], *body])


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


FORMS = {
    **{f"separator {separator!r}": text(separator=separator) for separator in ",;\t| "},
    **{f"newline {newline!r}": text(newline=newline) for newline in ("\r\n", "\r", "\n\n", "\r\r\n")},
    **{
        encoding: text().encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "mac_roman")
    },
    **{f"sets by {mark!r}": text([HEADER, *rows(join=mark.join)]) for mark in (";", ", ", " | ", "/", " or ", "\n")},
    "python lists": text([HEADER, *rows(join=repr)]),
    "json lists": text([HEADER, *rows(join=json.dumps)]),
    "numpy arrays": text([HEADER, *rows(join=lambda names: str(np.array(names)))]),
    "braces": text([HEADER, *rows(join=lambda names: "{" + ", ".join(names) + "}")]),
    "decomposed accents": unicodedata.normalize("NFD", text()),
    "decimal commas": text([HEADER, *rows(german)], ";"),
    "quoted decimal commas": text([HEADER, *rows(german)]),
    "thousands commas": text([HEADER, *rows("{:,.2f}".format)]),
    "unicode minus": text([HEADER, *rows(lambda value: str(value).replace("-", "−"))]),
    "scientific": text([HEADER, *rows("{:E}".format)]),
    "stated separator": "sep=;\n" + text(separator=";"),
    "title and footer": "Survey, spring\n\n# by the lake\n" + text() + "\nSource: a notebook\n",
    "units under the header": text([HEADER, ["cm", "g", "", ""], *rows()]),
    "units of dashes": text([HEADER, ["-", "--", "-", "-"], *rows()]),
    "quoted after spaces": "".join(",  ".join(f'"{cell}"' for cell in row) + "\n" for row in [HEADER, *rows()]),
    "trailing minus": text([HEADER, *rows(lambda value: f"{-value}-" if value < 0 else str(value))]),
    "a constant remark": with_column("remark", ["checked"] * 18),
    "totals": text() + "Total,12.5,,\n",
    "margins": text([["", *row, "", ""] for row in [HEADER, *rows()]]),
    "repeated header": text([HEADER, *rows()[:9], HEADER, *rows()[9:]]),
    "shouting header": text([[" SIZE", "MASS ", "Candidate Labels", "True_Label"], *rows()]),
    "unknown headings": text([["size", "mass", "maybe", "species"], *rows()]),
    "no header": text(rows()),
    "row names as R writes them": text([HEADER, *([f"r{index}", *row] for index, row in enumerate(rows()))]),
    "one class in another case": with_cell(3, 3, "Red Fox"),
    "prefixed flags": flags([f"cand_{name}" for name in NAMES]),
    "bare flags": flags(NAMES, ("FALSE", "TRUE")),
    "ticks": flags([f"candidate: {name}" for name in NAMES], ("", "x")),
    "index": with_column("", range(18)),
    "counter": with_column("nr", range(1, 19)),
    "id": with_column("sample_id", range(500, 536, 2)),
    "names": with_column("animal", [f"beast {letter}" for letter in "abcdefghijklmnopqr"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(form):
    assert_is_the_sample(read(FORMS[form]))


def test_a_guessed_encoding_is_reported_and_can_be_corrected():
    content = text().encode("cp850")
    (misread,) = set(read(content).class_names) - set(NAMES)
    assert misread in read(content).notes[0] and "set the encoding" in read(content).notes[0]
    assert_is_the_sample(read(content, encoding="cp850"))


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Möwe", "Krähe"], "cp1252"),
        (["ação", "coração"], "cp1252"),
        (["björk", "ek"], "cp1252"),
        (["5 µm", "10 µm"], "cp1252"),
        (["żółw", "jeż"], "cp1250"),
        (["γάτα", "σκύλος"], "cp1253"),
        (["올빼미", "까마귀"], "cp949"),
        (["猫头鹰", "乌鸦"], "gb18030"),
        (["crème", "lait"], "mac-roman"),
        (["сова", "ворона"], "cp1251"),
        (["森のふくろう", "黒いカラス"], "cp932"),
        (["5 µm", "20 °C"], "utf_8"),
        (["ÄÖÜ", "aBcDeF"], "utf_8"),
    ],
)
def test_other_scripts_keep_their_names_and_only_a_guess_is_reported(names, encoding):
    data = read(text([["size", "label"], *([str(row / 7), names[row % 2]] for row in range(40))]).encode(encoding))
    assert set(data.class_names) == set(names)
    assert any(names[0].split()[-1] in note and "encoding option" in note for note in data.notes) == (
        encoding != "utf_8"
    )


def test_bytes_in_no_usual_encoding_ask_for_the_option():
    with pytest.raises(DatasetError, match="Name its `encoding` option"):
        read(np.random.default_rng(0).bytes(2000))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("number", [float, str, german])
def test_a_workbook_with_a_title_and_a_sheet_of_notes(number):
    table = [["Survey"], [], *([None, *row] for row in [HEADER, *rows(number)])]
    assert_is_the_sample(read(workbook(Notes=[["read me"]], Data=table), "misnamed.csv"))


def test_two_sheets_of_data_are_not_guessed_between():
    content = workbook(Spring=[HEADER, *rows()], Autumn=[HEADER, *rows()[:5]])
    with pytest.raises(DatasetError, match=r"sheet='Autumn'"):
        read(content)
    assert_is_the_sample(read(content, sheet="Spring"))


def test_parquet_with_lists_and_an_index():
    frame = pd.DataFrame(
        {"size": X[:, 0], "mass": X[:, 1], "candidates": SETS, "label": pd.Categorical(np.array(NAMES)[Y])}
    )
    data = read(frame.set_axis([f"n{row}" for row in range(18)]).to_parquet(), "data.parquet")
    assert_is_the_sample(data)
    assert data.row_names[2] == "n2"


def test_arff_with_quotes_and_comments():
    head = (
        "% a comment\n@RELATION r\n@attribute size real\n@attribute 'the mass' numeric\n@attribute candidates string\n"
    )
    body = "".join(f"{a}, {b}, '{names}', '{label}'\n" for a, b, names, label in rows())
    assert_is_the_sample(read(head + "@attribute label {crème,NA,'red fox'}\n@data\n" + body, "data.arff"))


def test_sparse_mulan_arff_with_and_without_its_label_file(tmp_path):
    attributes = "@attribute a numeric\n" + "".join(f"@attribute {name} {{0,1}}\n" for name in "bcd")
    (path := tmp_path / "m.arff").write_text(f"@relation r\n{attributes}@data\n{{0 1.5, 2 1, 3 1}}\n{{1 1}}\n?,0,0,1\n")
    assert read_dataset(path).class_names == ("b", "c", "d")
    (tmp_path / "m.xml").write_text('<labels><label name="c"/><label name="d"/></labels>')
    data = read_dataset(path)
    np.testing.assert_array_equal(data.X, [[1.5, 0], [0, 1], [np.nan, 0]])
    assert data.label_sets.tolist() == [[True, True], [False, False], [False, True]]


def test_the_template_shows_names_categories_gaps_and_partial_truth():
    data = read(TEMPLATE)
    assert data.feature_names == ("length", "width", "colour = black", "colour = brown", "colour = grey")
    assert data.row_names[0] == "first"
    assert data.y.tolist() == [2, -1, 0, 0, 1, -1]
    assert "1 missing value(s), in 'width'" in " ".join(data.notes)


def test_either_kind_of_label_may_be_absent():
    assert read(text([row[:3] for row in [HEADER, *rows()]])).y is None
    assert read(text([[*row[:2], row[3]] for row in [HEADER, *rows()]])).candidates is None


def test_a_true_label_outside_its_candidates_is_reported_and_does_not_leak():
    data = read(with_cell(1, 3, "red fox"))
    assert "outside their row's candidates" in data.notes[-1]
    assert np.array_equal(data.candidates, CANDIDATES)


def test_roles_can_be_corrected():
    data = read(text(), roles={"MASS": "name", "label": "ignore"})
    assert (data.feature_names, data.y, data.row_names[0]) == (("size",), None, str(X[0, 1]))


def test_numbered_classes_and_stored_folds():
    data = read("a,candidates,label,fold\n1,1 10,1.0,1\n2,2 10,10,2\n3,2,2,train\n")
    assert (data.class_names, data.y.tolist(), data.folds.tolist()) == (("1", "2", "10"), [0, 2, 1], [0, 1, -1])


def test_an_ambiguous_comma_is_asked_about():
    content = "a;label\n1,234;x\n5,678;z\n"
    with pytest.raises(DatasetError, match=r"Row 2.*'1,234'.*decimal mark"):
        read(content)
    assert [read(content, decimal=mark).X[0, 0] for mark in ".,"] == [1234, 1.234]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (with_cell(4, 1, "1..5"), "Row 5, column 'mass': '1..5' is not a number"),
        (with_cell(4, 1, "1,5"), "Row 5, column 'mass'"),
        (with_cell(4, 0, "-inf"), "Row 5, column 'size'.*infinite"),
        (with_cell(4, 0, "1e200"), "'size' is 1e\\+200"),
        (with_cell(4, 2, ""), "Row 5 has no candidate"),
        (with_column("depth", [f"{value}.5 cm" for value in range(18)]), "Row 2, column 'depth'"),
        (text() + "1,2,NA,NA,extra\n", "Row 20 has more cells"),
        (text().replace("crème|NA", '"crème|NA', 1), "Row 2 .*quote"),
        (flags([f"cand_{name}" for name in NAMES]).replace(",1,1,0,", ",1,2,0,", 1), "Row 2, column 'cand_NA'"),
        (with_column("class", Y), "'class', 'label' could each"),
        ("a,b\n1,2\n3,4\n", "recognisable as candidates"),
        ("a,label\n", "empty below its header"),
        ("a,label\n1,x\n2,x\n", "at least two"),
        ("candidates,label\na|b,a\nb,b\n", "no feature column"),
        (b"\x1f\x8b\x08\x00\x00\x00", "not a gzip file"),
        (b"BZh9\0\0", "Unpack"),
        (b"\x80\x04\x95", "pickle"),
    ],
)
def test_refusals_name_the_file_and_the_cause(content, words):
    with pytest.raises(DatasetError, match=rf"data\.csv.*{words}"):
        read(content)


def test_the_separator_can_be_stated():
    content = "1,5;a\n2,5;b\n"
    assert read(content, roles={"column 2": "label"}, decimal=",").X.tolist() == [[1.5], [2.5]]
    assert read(content, roles={"column 2": "label"}, separator=",").class_names == ("5;a", "5;b")


def test_the_word_label_in_a_text_does_not_make_spaces_the_separator():
    content = "w,note,rater 1,rater 2\n" + "1.5,my label here,a,a\n2.5,that is fine,b,b\n" * 3
    assert read(content).feature_names == ("w",)


def test_a_gzip_may_unpack_to_more_than_a_file_may_hold(monkeypatch):
    packed = gzip.compress(text().encode())
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(packed))
    assert_is_the_sample(read(packed))


def test_a_quoted_file_is_not_split_inside_its_cells():
    data = read('"1.5","batch:1;part:2;","a"\n"2.5","batch:1;part:2;","b"\n', header=False, roles={"column 3": "label"})
    assert (data.X.tolist(), data.class_names) == ([[1.5], [2.5]], ("a", "b"))


@pytest.mark.parametrize("separator", ";\t")
def test_points_that_could_be_thousands_marks_are_asked_about(separator):
    content = text([["mass", "label"], ["950", "a"], ["1.234", "b"], ["12.500", "a"]], separator)
    with pytest.raises(DatasetError, match=r"Row 3.*'1.234'(?s:.*)decimal=','"):
        read(content)
    assert [read(content, decimal=mark).X[2, 0] for mark in ".,"] == [12.5, 12500]


@pytest.mark.parametrize(("separator", "last"), [(",", "12.500"), (";", "0.500"), (";", "12.5"), ("\t", "12.501")])
def test_points_that_are_plainly_decimal_are_not(separator, last):
    content = text([["mass", "label"], ["950", "a"], ["1.234", "b"], [last, "a"]], separator)
    assert read(content).X[:, 0].tolist() == [950, 1.234, float(last)]


def waiting_for_votes(first_cell, n_voted=100, n_rows=150):
    votes = [["owl", "owl", "crow"], ["crow", "crow", "crow"], ["owl", "wren", "wren"]]
    body = [[first_cell(row), *(votes[row % 3] if row < n_voted else [""] * 3)] for row in range(n_rows)]
    return [["text" if " " in first_cell(0) else "id", "rater 1", "rater 2", "rater 3"], *body]


@pytest.mark.parametrize(
    "first_cell", ["a bird sang on day {}".format, "#birds sang on day {}".format, "item-{}".format]
)
@pytest.mark.parametrize("n_voted", [100, 149])
@pytest.mark.parametrize("footer", [[], [["Source: a notebook"]], [[""], ["Thanks to all who helped"]]])
@pytest.mark.parametrize("save", [text, lambda table: workbook(Data=table)])
def test_items_without_votes_at_the_end_are_no_footer(first_cell, n_voted, footer, save):
    content = save(waiting_for_votes(first_cell, n_voted) + footer)
    with pytest.raises(DatasetError, match=rf"Row {n_voted + 2} has no candidate.*unlabelled=True"):
        read(content)
    data = read(content, unlabelled=True)
    assert len(data.X) == 150 and data.candidates[n_voted:].all()


def test_a_remark_beneath_ids_is_a_footer():
    assert len(read(text([*waiting_for_votes("item-{}".format, 150), ["Thanks to all who helped"]])).X) == 150


def saved_by_numpy(*columns, **options):
    np.savetxt(saved := io.BytesIO(), np.column_stack(columns), delimiter=",", comments="", **options)
    return saved.getvalue()


@pytest.mark.parametrize("form", ["%.18e", "%.7e", "%.3E"])
def test_class_numbers_with_exponents_read_like_plain_ones(form):
    labels = np.array([0, 1, 12, -1] * 5)
    measured = np.random.default_rng(0).normal(size=(20, 2)) * [1, 1e-7]
    data = read(saved_by_numpy(measured, labels, fmt=form, header="a,b,label"), unlabelled=True)
    assert data.class_names == ("0", "1", "12") and data.y.tolist() == [0, 1, 2, -1] * 5
    np.testing.assert_allclose(data.X, measured, rtol=1e-3)


def test_flags_and_counts_that_numpy_saved_read_like_plain_ones():
    flags = read(saved_by_numpy(X, CANDIDATES, header="size,mass,cand_a,cand_b,cand_c"))
    counts = read(saved_by_numpy(X, 2 * CANDIDATES, header="size,mass,votes_a,votes_b,votes_c"))
    assert np.array_equal(flags.candidates, CANDIDATES) and np.array_equal(counts.votes, 2 * CANDIDATES)
    assert flags.feature_names == counts.feature_names == ("size", "mass")


def test_measurements_with_exponents_are_not_taken_for_labels():
    data = saved_by_numpy(X / 7, Y, header="x,y,kind")
    with pytest.raises(DatasetError) as asked:
        read(data)
    [reply] = asked.value.replies.values()
    assert read(data, **reply).feature_names == ("x", "y")

import numpy as np
import pytest

from tests.datasets.samples import as_file, read
from tests.datasets.test_tables import workbook
from ucl.datasets import DatasetError, load_dataset
from ucl.datasets.readers.dispatch import read_new_rows
from ucl.datasets.readers.options import ReadOptions
from ucl.datasets.template import TEMPLATE


def new_rows(content, like, **options):
    return read_new_rows(as_file(content), like, ReadOptions(**options))


def test_columns_are_matched_by_name():
    new = new_rows("Width,colour,id,length\n2,grey,q,1\n\n4,pink,r,3\n", read(TEMPLATE))
    assert (new.X.tolist(), new.row_names) == ([[1, 2, 0, 0, 1], [3, 4, 0, 0, 0]], ("q", "r"))
    assert all(words in " ".join(new.notes) for words in ("'colour' has 'pink'", "1 empty row(s)"))
    with pytest.raises(DatasetError, match=r"lacks.*'colour'"):
        new_rows("width,length\n1,2\n", read(TEMPLATE))


@pytest.mark.parametrize(
    ("first", "options", "new", "expected"),
    [
        ("a;b;label\n1,234;2;x\n5,678;3;z\n", {"decimal": ","}, "a,b\n4.109,2\n", 4.109),
        ("a;b;label\n1,5;2;x\n5,6;3;z\n", {}, "a;b\n4.109;2.5\n", 4.109),
        ("a;b;label\n1,5;2;x\n5,6;3;z\n", {}, "a;b\n4,109;2\n", 4.109),
        ("a;b;label\n1.5;2;x\n5.6;3;z\n", {}, "a;b\n4.109;2\n", 4.109),
        ("a;b;label\n1.5;2;x\n5.6;3;z\n", {"decimal": "."}, "a;b\n4,1;2\n", 4.1),
        ("a;b;label\n1,5;2;x\n5,6;3;z\n", {}, "a;b\n4.109;2\n", None),
        ("a,b,label\n1.5,2,x\n5.6,3,z\n", {}, "a;b\n4.109;2\n", None),
        ("a;b;label\n1,5;2;x\n5,6;3;z\n", {}, 'a,b\n"4,109",2\n', None),
    ],
)
def test_new_rows_have_their_own_decimal_mark_and_ask_if_it_is_open(first, options, new, expected):
    like = read(first, **options)
    if expected is None:
        with pytest.raises(DatasetError, match="decimal mark or a thousands mark"):
            new_rows(new, like)
    else:
        assert new_rows(new, like).X[0, 0] == expected


def test_new_rows_have_their_own_encoding():
    like = read("größe,label\n1,x\n2,z\n".encode("cp850"), encoding="cp850")
    assert new_rows("größe\n7\n", like).X.tolist() == [[7]]


def test_a_category_is_the_same_as_1_and_as_1_point_0():
    like = read("site,w,label\n1,5,a\n2,6,b\n", roles={"site": "category"})
    assert new_rows("site,w\n2.0,6\n1.0,5\n", like).X.tolist() == like.X[::-1].tolist()


@pytest.mark.parametrize(
    ("first", "new"),
    [
        ("400,410,425,label\n1,2,4,a\n6,5,3,b\n", "425,400,410\n4,1,2\n3,6,5\n"),
        ("400,410,425,label\n1,2,4,a\n6,5,3,b\n", "400.0,410.0,425.0\n1,2,4\n6,5,3\n"),
        ("p,q,r,label\n1,2,4,a\n6,5,3,b\n", "1,2,4\n6,5,3\n"),
        ("a|b,1,2,4\nb,6,5,3\n", "1,2,4\n6,5,3\n"),
        ("a|b,1,2,4\nb,6,5,3\n", "?,1,2,4\n?,6,5,3\n"),
        ("a|b,1,2,4\nb,6,5,3\n", "p,q,r\n1,2,4\n6,5,3\n"),
    ],
)
def test_numeric_headings_and_files_without_any(first, new):
    assert new_rows(new, read(first)).X.tolist() == [[1, 2, 4], [6, 5, 3]]


def test_new_rows_on_a_second_sheet():
    content = workbook(Known=[["w", "h", "label"], [1, 2, "a"], [3, 4, "b"]], New=[["h", "w"], [6, 5]], Notes=[["hi"]])
    assert new_rows(content, read(content)).X.tolist() == [[5, 6]]
    assert len(new_rows(content, read(content), sheet="Known").X) == 2


def test_text_and_vectors_get_the_same_features():
    rows = "".join(
        f'"[{row}.5, 2]",the {word} sang at dawn {row},{word}\n' for row, word in enumerate(["owl", "crow"] * 5)
    )
    like = read(f"v,text,label\n{rows}", roles={"text": "text"})
    assert pytest.approx(like.X) == new_rows(f"v,text,label\n{rows}", like).X


def test_built_in_data_takes_columns_in_order():
    iris = load_dataset("iris")
    assert np.array_equal(new_rows("5.1,3.5,1.4,0.2\n4.9,3.0,1.4,0.2\n", iris).X, iris.X[:2])

"""Sets, votes and items as annotation tools and notebooks save them."""

import gzip
import io
import json
import struct

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.datasets import test_arrays
from tests.datasets.samples import archive, read, text
from ucl.datasets import DatasetError, read_dataset
from ucl.datasets.readers import delimited, limits
from ucl.datasets.readers.label_text import parse_groups
from ucl.datasets.record import rows_in_file

NAMES = ["barn owl", "crow", "wren"]
Y = np.arange(24) % 3
X = np.random.default_rng(0).normal(size=(24, 3)).round(2)
BALLOTS = [[y, y, (y + 1 + row % 2) % 3 if row < 15 else y] for row, y in enumerate(Y.tolist())]
VOTES = np.array([np.bincount(ballot, minlength=3) for ballot in BALLOTS])
SETS = [[NAMES[label] for label in dict.fromkeys(ballot)] for ballot in BALLOTS]
SAID = [[NAMES[label] for label in ballot] for ballot in BALLOTS]


def table(headings, cells):
    return text(
        [["a", "b", "c", *headings], *([*map(str, x), *map(str, row)] for x, row in zip(X, cells, strict=True))]
    )


def column(heading, cells):
    return table([heading], ([cell] for cell in cells))


def long(headings, cells):
    votes = [(item, voter) for voter in range(3) for item in range(24)]
    rows = ([*map(str, X[item]), *map(str, cells(item, voter))] for item, voter in votes)
    return text([["a", "b", "c", *headings], *rows])


def records(**fields):
    return [
        dict(zip("abc", x, strict=True)) | {key: rows[at] for key, rows in fields.items()}
        for at, x in enumerate(X.tolist())
    ]


def vectors(spell):
    return text([["emb", "labels"], *([spell(x), "|".join(names)] for x, names in zip(X, SETS, strict=True))])


OF_SETS = {
    **{
        f"label by {mark!r}": column("class", map(mark.join, SETS))
        for mark in ("|", "; ", ",", "#", " / ", "+", "~", "::", " or ")
    },
    "candidates by an odd mark": column("candidates", map("^".join, SETS)),
    "tags": column("tags", map(json.dumps, SETS)),
    "tuples": column("label", (repr(tuple(names)) for names in SETS)),
    "choices": column("sentiment", (repr({"choices": names}) for names in SETS)),
    "ticked boxes": column("label", (json.dumps({name: name in names for name in NAMES}) for names in SETS)),
    "numbered columns": table(["Candidate1", "Candidate2"], ([*names, ""][:2] for names in SETS)),
    "first and second": table(["first choice", "second choice"], ([*names, ""][:2] for names in SETS)),
    "dummies": table([f"label_{name}" for name in NAMES], (VOTES > 0).astype(int)),
    "numpy vectors": vectors(str),
    "spaced vectors": vectors(lambda x: " ".join(map(str, x))),
    "vectors of numpy numbers": vectors(lambda x: repr(list(x))),
    "json": json.dumps(records(label=SETS), indent=1),
    "wrapped json": json.dumps({"version": 2, "rows": records(candidates=SETS)}),
    "gzipped json lines": gzip.compress("\n".join(map(json.dumps, records(accept=SETS))).encode()),
    "zipped": archive({"in/data.csv": column("label", map("|".join, SETS)), "__MACOSX/in/._data.csv": "x"}),
    "parquet": pd.DataFrame({"v": list(X), "label": SETS, "id": [bytes([200, row]) for row in range(24)]}).to_parquet(),
    "long remarks": table(
        ["candidates", "notes"], (["|".join(names), 'a, b, c, d\n"e", f, g, h, i'] for names in SETS)
    ),
}
OF_VOTES = {
    "raters": table(["Rater A", "Rater B", "Rater C"], SAID),
    "people's names": table(["ann", "bo", "cy"], SAID),
    "with R's gaps": table(["w_label", "x_label", "y_label", "z_label"], ([*said, "NA"] for said in SAID)),
    "counts": table([*(f"{name} votes" for name in NAMES), "total votes"], ([*row, 3] for row in VOTES)),
    "count prefix": table([f"count_{name}" for name in NAMES], VOTES),
    "a list of votes": column("votes", map(json.dumps, SAID)),
    "repeats under label": column("label", map(";".join, SAID)),
    "a mapping of counts": column("votes", (json.dumps(dict(zip(NAMES, row.tolist(), strict=True))) for row in VOTES)),
    "by annotator": column("annotations", (json.dumps(dict(zip("pqr", said, strict=True))) for said in SAID)),
    "a tool's export": json.dumps(
        records(annotations=[[{"id": 7, "result": [{"value": {"choices": [name]}}]} for name in said] for said in SAID])
    ),
    "long": long(["task", "worker", "answer"], lambda item, voter: [item + 100, voter, SAID[item][voter]]),
    "long without an id": long(["rater", "label"], lambda item, voter: ["pqr"[voter], SAID[item][voter]]),
    "long without an annotator": long(["id", "label"], lambda item, voter: [item, SAID[item][voter]]),
    "long with a tool's records": long(
        ["annotation_id", "id", "annotator", "seconds", "choice"],
        lambda item, voter: [item * 3 + voter, item, voter, item + voter / 4, SAID[item][voter]],
    ),
}


@pytest.mark.parametrize("form", [*OF_SETS, *OF_VOTES])
def test_every_form_reads_alike(form):
    data = read((OF_SETS | OF_VOTES)[form])
    assert (list(data.class_names), data.y) == (NAMES, None)
    assert np.array_equal(data.X, X) and np.array_equal(data.candidates, VOTES > 0)
    assert np.array_equal(data.votes, VOTES) if form in OF_VOTES else data.votes is None


@pytest.mark.parametrize(
    "content",
    [
        long(
            ["id", "worker_id", "label", "truth"], lambda item, voter: [item, voter, SAID[item][voter], NAMES[Y[item]]]
        ),
        table(["r_1", "r_2", "r_3", "label"], ([*said, said[0]] for said in SAID)),
        table([*NAMES, "label"], ([*row, NAMES[y]] for row, y in zip(VOTES, Y, strict=True))),
        test_arrays.npz(X=X, votes=VOTES, y=np.array(NAMES)[Y], class_names=NAMES),
    ],
    ids=["long", "annotators", "counts", "arrays"],
)
def test_votes_beside_true_labels(content):
    data = read(content)
    assert np.array_equal(data.X, X) and np.array_equal(data.votes, VOTES) and np.array_equal(data.y, Y)


@pytest.mark.parametrize(
    ("content", "votes"),
    [
        (column("label", (str(row.astype(int)) for row in VOTES > 0)), None),
        (column("candidates", (str(row.tolist()) for row in VOTES > 0)), None),
        (column("candidates", (str(sorted(set(ballot))) for ballot in BALLOTS)), None),
        (column("votes", map(str, VOTES.tolist())), VOTES),
        (column("votes", map(str, BALLOTS)), VOTES),
        (table(["annotator1", "annotator2", "annotator3", "annotator4"], ([*row, -1] for row in BALLOTS)), VOTES),
    ],
)
def test_numbered_classes(content, votes):
    data = read(content)
    assert data.class_names == ("0", "1", "2") and np.array_equal(data.candidates, VOTES > 0)
    assert np.array_equal(data.votes, votes)


@pytest.mark.parametrize(
    "names",
    [
        ["Iris-setosa", "Iris-virginica", "T-shirt/top"],
        ["red", "fox", "red fox"],
        ["Smith, Ann", "Smith, Bo", "Lee, Cy"],
        ["male|young", "male|old", "female|old"],
        ["1", "5", "1.5"],
        ["-1", "0", "1"],
    ],
)
def test_plain_labels_stay_whole(names):
    data = read(column("label", np.array(names)[Y]))
    assert (sorted(data.class_names), data.candidates) == (sorted(names), None)


def test_names_that_look_like_sets_are_reported_and_can_be_split():
    content = column("label", np.array(["a#b", "c#d", "e#f"])[Y])
    assert "look like sets" in " ".join(read(content).notes)
    assert read(content, roles={"label": "candidates"}, set_separator="#").class_names == tuple("abcdef")


def test_repeated_measurements_are_not_votes():
    content = table(
        ["patient_id", "observer", "label"], ([row // 3, "pq"[row % 2], NAMES[y]] for row, y in enumerate(Y))
    )
    assert np.array_equal(read(content).X, X)


def test_an_item_keeps_its_id_and_its_first_row():
    data = read("id,w,comment,rater,label\nx,1,so so,p,a\nx,1,so so,q,b\ny,2,quite fine,p,b\nz,3,not bad,p,a\n")
    assert (data.row_names, data.texts[1], rows_in_file(data).tolist()) == (("x", "y", "z"), "quite fine", [1, 3, 4])
    assert "'comment' is set aside" in " ".join(data.notes)


def test_rows_without_candidates_can_count_as_unlabelled():
    content = "w,candidates,label\n1,a|b,a\n2,,b\n3,,\n4,c,c\n"
    with pytest.raises(DatasetError, match="unlabelled"):
        read(content)
    assert read(content, unlabelled=True).candidates[1:3].tolist() == [[False, True, False], [True] * 3]


def test_coarse_labels_stand_for_their_classes():
    groups = parse_groups("coarse,fine\nraptor,owl\nraptor,hawk\nBird: raptor, crow\n")
    data = read("w,label\n1,owl\n2,Raptor\n3,bird\n4,crow\n5,\n", groups=groups)
    assert (data.class_names, data.y.tolist()) == (("crow", "hawk", "owl"), [2, -1, -1, 0, -1])
    assert data.candidates.astype(int).tolist() == [[0, 0, 1], [0, 1, 1], [1, 1, 1], [1, 0, 0], [1, 1, 1]]


def test_text_becomes_features_where_there_are_no_others():
    rows = [[f"t{row}", f"I saw a {NAMES[y]} number {row} today", NAMES[y]] for row, y in enumerate(Y)]
    data = read(text([["id", "what", "label"], *rows]))
    assert (data.roles["what"], data.row_names[1], data.texts[1]) == ("text", "t1", rows[1][1])
    assert data.X[0] @ data.X[3] > data.X[0] @ data.X[1]


def png(colour):
    Image.new("RGB", (20, 20), colour).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def test_pictures_come_from_the_same_folder_or_zip_and_never_from_outside(tmp_path):
    (folder := tmp_path / "set").mkdir()
    (tmp_path / "secret.png").write_bytes(png("blue"))
    (folder / "in.png").write_bytes(png("red"))
    (folder / "link.png").symlink_to(tmp_path / "secret.png")
    paths = ["in.png", "../secret.png", str(tmp_path / "secret.png"), "link.png"]
    content = text([["file", "w", "label"], *([path, str(row + 0.5), "ab"[row % 2]] for row, path in enumerate(paths))])
    (folder / "t.csv").write_text(content)
    zipped = archive({"set/t.csv": content, "set/in.png": png("red"), "secret.png": png("blue")})
    for data in (read_dataset(folder / "t.csv"), read(zipped, "set.zip")):
        assert data.images[:, 5, 5].tolist() == [[255, 0, 0], *[[128] * 3] * 3]
        assert "3 picture(s) in 'file' can't be read" in " ".join(data.notes)


def test_an_arff_can_bring_its_xml_and_its_words_stay_features():
    words = "".join(f"@attribute {name} {{0,1}}\n" for name in ("folds", "class", "id", "fever", "cough"))
    arff = f"% from Mulan\n@relation m\n{words}@data\n{{0 1,3 1}}, {{2}}\n{{1 1, 4 1}} % last\n0 0 1 1 1\n"
    with pytest.raises(DatasetError, match="XML file"):
        read(arff)
    data = read(archive({"m.arff": arff, "m.xml": '<labels><label name="fever"/><label name="cough"/></labels>'}))
    assert (data.feature_names, data.folds, data.label_sets.sum()) == (("folds", "class", "id"), None, 4)


def ods(rows):
    prefixes = {"office": "office:1.0", "table": "table:1.0", "text": "text:1.0"}
    spaces = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}"' for key, name in prefixes.items())
    sheet = f'<table:table table:name="S">{rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
    files = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    return archive(files | {"content.xml": f"<office:document-content {spaces}>{body}</office:document-content>"})


def ods_row(*cells, more=""):
    filled = '<table:table-cell office:value-type="string" {1}><text:p>{0}</text:p></table:table-cell>'
    parts = (filled.format(*cell.partition(" ")[::2]) if cell else "<table:covered-table-cell/>" for cell in cells)
    return f"<table:table-row {more}>{''.join(parts)}</table:table-row>"


ODS = ods(
    ods_row("w", "label") + ods_row("1", 'a table:number-rows-spanned="2"') + ods_row("2", "")
    + ods_row("3", "b", more='table:number-rows-repeated="2"')
)  # fmt: skip


def test_ods_with_merged_and_repeated_cells():
    assert read(ODS).y.tolist() == [0, 0, 1, 1]
    with pytest.raises(DatasetError, match="the limit is"):
        read(ods(ods_row("1", "a", more='table:number-rows-repeated="900000000"')))


def matlab_object(name, kind):
    def element(code, body):
        return struct.pack("<II", code, len(body)) + body + bytes(-len(body) % 8)

    reference = test_arrays.mat({"r": np.zeros((6, 1), np.uint32)})[128:]
    words = b"".join(element(1, word.encode()) for word in (name, "MCOS", kind))
    return element(14, element(6, struct.pack("<II", 17, 0)) + words + reference)


@pytest.mark.parametrize(("name", "kind"), [("y", "string"), ("y", "categorical"), ("T", "table")])
def test_matlabs_own_types_are_named(name, kind):
    def fill(file):
        file.create_dataset("X", data=X.T).attrs["MATLAB_class"] = np.bytes_("double")
        attributes = {"MATLAB_class": np.bytes_(kind), "MATLAB_object_decode": 3}
        file.create_dataset(name, data=np.zeros((1, 6), np.uint32)).attrs.update(attributes)

    for content in (test_arrays.mat({"X": X}) + matlab_object(name, kind), test_arrays.mat73(fill)):
        with pytest.raises(DatasetError, match=f"'{name}' is a MATLAB {kind}"):
            read(content, "data.mat")


def test_odd_rows_far_down_a_file_keep_their_place_and_number():
    lines = [f"{row}.5,{'NA' if row % 7 else row},{'ab'[row % 2]}" for row in range(900)]
    odd = {
        200: "",
        300: "# a remark",
        400: "w,h,label",
        500: '1,2,"a\n"',
        600: ",,",
        700: ' 3, 4, "b"',
        899: "Total,5,",
    }
    content = "\n".join(["w,h,label", *(odd.get(row, line) for row, line in enumerate(lines))])
    data = read(content)
    assert len(data.X) == 895 and data.X[[497, 696]].tolist() == [[1, 2], [3, 4]] and data.class_names == ("a", "b")
    with pytest.raises(DatasetError, match="Row 803, column 'w'"):
        read(content.replace("800.5", "oops"))


def test_too_many_rows_are_refused_before_parsing(monkeypatch):
    monkeypatch.setattr(delimited, "table_from_grid", None)
    with pytest.raises(DatasetError, match="1,100,000 rows"):
        read("w,label\n" + "1,a\n" * (limits.MAX_ROWS + 100_000))


def test_an_archive_needs_one_table():
    content = archive({"a.csv": OF_VOTES["raters"], "b.csv": OF_SETS["tags"]})
    with pytest.raises(DatasetError, match=r"sheet='a\.csv'"):
        read(content)
    assert read(content, sheet="a.csv").votes is not None

"""Labels in each of the six layouts, under headings that say nothing."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest

from tests.datasets import test_arrays
from tests.datasets.samples import read
from ucl.datasets import DatasetError, load_dataset, read_dataset
from ucl.datasets.readers import limits

RNG = np.random.default_rng(11)
NAMES = np.array(["Amsel", "Eule", "Fink"])
Y = RNG.integers(3, size=40)
SAID = np.where(RNG.random((40, 5)) < 0.75, Y[:, None], RNG.integers(3, size=(40, 5)))
VOTES = np.array([np.bincount(row, minlength=3) for row in SAID])
ITEMS = pd.DataFrame({"Bild": [f"b{item}" for item in range(40)], "Masse": RNG.normal(size=40).round(3)})
BY_VOTE = ITEMS.loc[np.repeat(range(40), 5)].assign(Person=list("pqrst") * 40).reset_index(drop=True)
COUNTS = [dict(zip(NAMES.tolist(), row, strict=True)) for row in VOTES.tolist()]

LAYOUTS = {
    "a list of votes": ITEMS.assign(Stimmen=["|".join(row) for row in NAMES[SAID]]),
    "a mapping to counts": ITEMS.assign(Stimmen=list(map(json.dumps, COUNTS))),
    "counts": ITEMS.join(pd.DataFrame(VOTES, columns=NAMES)),
    "counts under an unknown name": ITEMS.join(pd.DataFrame(VOTES, columns=NAMES).add_prefix("label_tally.")),
    "numbers from each annotator": ITEMS.join(pd.DataFrame(SAID, columns=list("pqrst"))),
    "a row for each vote": BY_VOTE.assign(Art=NAMES[SAID].ravel()),
    "flags in a row for each vote": BY_VOTE.join(pd.DataFrame(np.eye(3, dtype=int)[SAID.ravel()], columns=NAMES)),
    "a survey": pd.DataFrame(NAMES[SAID].T).add_prefix("Q").assign(Alter=[31, 45, 27, 52, 38]),
}


def read_by_first_replies(read_file):
    options = {}
    while True:
        try:
            return read_file(**options)
        except DatasetError as error:
            assert len(str(error)) < 1500
            if not error.replies:
                raise
            options = next(iter(error.replies.values()))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_first_reply_gives_the_votes(layout):
    content = LAYOUTS[layout].to_csv(index=False)
    data = read_by_first_replies(lambda **options: read(content, **options))
    assert np.array_equal(data.votes, VOTES)
    assert data.feature_names == (() if layout == "a survey" else ("Masse",))
    assert np.array_equal(read(content, roles=data.roles).votes, VOTES)


@pytest.mark.parametrize("name", ["zoo", "digits"])
def test_an_ordinary_table_is_not_first_taken_for_a_survey(name):
    data = load_dataset(name)
    frame = pd.DataFrame(data.X.astype(int)).add_prefix("m").assign(Sorte=data.y)
    assert np.array_equal(read_dataset(frame, reply=1).y, data.y)


def test_a_reply_is_titled_by_its_outcome():
    with pytest.raises(DatasetError) as asked:
        read_dataset(LAYOUTS["a row for each vote"])
    title = "40 items, 3 classes ('Amsel', 'Eule', 'Fink'), 200 votes from 5 annotators, in 'Art'"
    assert list(asked.value.replies) == [title]


@pytest.mark.parametrize("high", [2, 10])
def test_whole_measurements_are_not_proposed_as_votes(high):
    frame = pd.DataFrame(RNG.integers(high, size=(40, 6)) + (high > 2), columns=list("abcdef")).assign(Art=NAMES[Y])
    assert np.array_equal(read_dataset(frame, reply=1).y, Y)


@pytest.mark.parametrize("as_record", [lambda said: {"votes": said}, list])
def test_an_object_keyed_by_id_is_a_table(as_record):
    data = read(json.dumps({f"b{item}": as_record(said) for item, said in enumerate(NAMES[SAID].tolist())}))
    assert np.array_equal(data.votes, VOTES) and data.row_names[3] == "b3"


def test_arrays_are_asked_about_their_truth_and_their_empty_rows():
    candidates = (VOTES > 0) | np.eye(3, dtype=bool)[Y]
    candidates[4] = False
    content = test_arrays.npz(X=VOTES / 3, candidates=candidates, richtig=np.eye(3)[Y])
    assert np.array_equal(read(content, reply=[1, 1]).y, Y)


@pytest.mark.parametrize("save", ["\r".join, lambda lines: "\n".join(["```json", *lines, "```"])])
def test_json_lines_as_people_paste_them(save):
    assert np.array_equal(read(save([json.dumps({"label_counter": counts}) for counts in COUNTS])).votes, VOTES)


def npy():
    np.save(file := io.BytesIO(), VOTES)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy(), ".npy file"),
        (b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "a PDF"),
        (gzip.compress(gzip.compress(b"a,label\n1,x\n")), "gzip file inside another"),
        (b"\x89PNG\r\n\x1a\n\0", "one picture"),
        (ITEMS.assign(label=Y).to_json(), "orient='records'"),
    ],
)
def test_a_refusal_names_what_the_file_is(content, cause):
    with pytest.raises(DatasetError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "join", ["\n".join, lambda rows: f"[{','.join(rows)}]", lambda rows: f'{{"rows": [{",".join(rows)}]}}']
)
def test_json_past_the_limit_is_counted_and_not_parsed(monkeypatch, join):
    monkeypatch.setattr(limits, "MAX_ROWS", 40)
    rows = [json.dumps({"a": {"b": row / 3}, "id": f'\\"}}{{{row}\\', "label": row % 2}) for row in range(41)]
    assert len(read(join(rows[:40])).X) == 40
    with pytest.raises(DatasetError, match="41 rows or more"):
        read(join(rows))


def test_files_in_the_shapes_of_public_datasets(shared):
    expected = json.loads((shared / "reported/expected.json").read_text(encoding="utf-8"))
    for name, wanted in expected.get("files", expected).items():
        path = shared / "reported" / name
        if "refusal_holds" in wanted:
            with pytest.raises(DatasetError) as refused:
                read_dataset(path)
            assert all(word in str(refused.value) for word in wanted["refusal_holds"]), name
            assert not any(word in str(refused.value) for word in wanted.get("refusal_lacks", ())), name
            continue
        data = read_dataset(path, reply=1 if wanted.get("may_ask") else ())
        kind = "votes" if "votes" in wanted else "candidates"
        assert dict(zip(data.class_names, getattr(data, kind).sum(axis=0), strict=True)) == wanted[kind], name
        features = {"none": set(), "text": {"text"}, "numbers": {"feature"}}[wanted["features"]]
        assert set(data.roles.values()) & {"text", "feature", "category", "vector"} == features, name
        assert (len(data.X), data.y is not None) == (wanted["rows"], "true_labels" in wanted), name
        assert not any(word in " ".join(data.notes) for word in wanted.get("report_lacks", ())), name

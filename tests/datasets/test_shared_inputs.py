import json

import numpy as np
import pytest

from ucl.datasets import DatasetError, read_dataset
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "inputs/expected.json").read_text(encoding="utf-8"))


def test_every_form_holds_the_expected_dataset(shared, expected):
    paths = [
        path for path in (shared / "inputs").iterdir() if not path.name.startswith(("refuse", "public", "expected"))
    ]
    assert len(paths) >= 18
    for path in paths:
        data = read_dataset(path)
        order = (
            [0, 1, 2]
            if path.suffix in (".mat", ".npz")
            else [data.class_names.index(name) for name in expected["class_names"]]
        )
        assert np.array_equal(data.X, expected["X"]), path.name
        assert np.array_equal(data.candidates[:, order], expected["candidates"]), path.name
        assert np.array_equal(data.y, np.array(order)[expected["y"]]), path.name


def test_refusals_mention_their_cause(shared, expected):
    for name, words in expected["refusal_mentions"].items():
        with pytest.raises(DatasetError) as refusal:
            read_dataset(shared / "inputs" / name)
        has_row = name in ("refuse-no-candidates.csv", "refuse-infinite.csv", "refuse-typo.csv")
        assert all(
            word in str(refusal.value).replace(name, "", name not in words) for word in words + ["Row 6"] * has_row
        ), name


def test_a_published_demo_trains_on_one_part_and_scores_on_the_other(shared):
    trial = LiveTrial(read_dataset(shared / "inputs/public-train-test-split.mat"), Settings())
    ((train, test),) = trial.folds
    assert (train.tolist(), test.tolist()) == (list(range(107)), list(range(107, 214)))
    assert trial.fold(0).metrics.accuracy > 0.4


def test_every_annotation_file_reads_as_described(shared):
    expected = json.loads((shared / "annotations/expected.json").read_text(encoding="utf-8"))
    votes, y = np.array(expected["votes"]), np.array(expected["y"])
    assert len(expected["files"]) >= 17
    for name, reading in expected["files"].items():
        data = read_dataset(shared / "annotations" / name)
        names = ["0", "1", "2"] if "numbered" in reading else expected["class_names"]
        order = np.array([data.class_names.index(label) for label in names])
        assert len(data.class_names) == 3 and np.array_equal(data.X, expected["X"]), name
        if "labels" in reading:
            is_unknown = (np.arange(30) % 5 == 0) & ("unknown" in reading)
            assert data.candidates is None and np.array_equal(data.y, np.where(is_unknown, -1, order[y])), name
            assert is_unknown.any() == ("6 row(s) have no label" in " ".join(data.notes)), name
        else:
            assert data.y is None and np.array_equal(data.candidates[:, order], votes > 0), name
            assert np.array_equal(data.votes[:, order], votes) if reading == "votes" else data.votes is None, name


def test_every_export_reads_as_described(shared):
    expected = json.loads((shared / "exports/expected.json").read_text(encoding="utf-8"))
    votes, y = np.array(expected["votes"]), np.array(expected["y"])
    assert len(expected["files"]) >= 15
    for name, reading in expected["files"].items():
        if reading["labels"] == "refused":
            with pytest.raises(DatasetError, match="shares are not counts"):
                read_dataset(shared / "exports" / name)
            continue
        data = read_dataset(shared / "exports" / name)
        assert list(data.class_names) == expected["class_names"], name
        assert np.array_equal(data.candidates, votes > 0) or name == "prodigy-yes-no.jsonl", name
        assert np.array_equal(data.votes, votes) if "votes" in reading["labels"] else data.votes is None, name
        assert np.array_equal(data.y, y) if "truth" in reading["labels"] else data.y is None, name
        assert data.answers is None or np.array_equal(data.answers.counts(3), votes), name
        if reading["features"] == "text":
            nearest = np.argsort(data.X @ data.X.T)[:, -2]
            assert set(data.roles.values()) & {"feature", "category"} == set() and np.mean(y[nearest] == y) > 0.8, name
        else:
            assert np.array_equal(data.X, expected["X"] if reading["features"] == "numbers" else np.empty((30, 0))), (
                name
            )

import json

import numpy as np
import pytest

from ucl.datasets import DatasetError, read_dataset
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.trial import Trial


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
    trial = Trial(read_dataset(shared / "inputs/public-train-test-split.mat"), Settings())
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

import io

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from tests.datasets.samples import CANDIDATES, NAMES, X, Y, assert_is_the_sample, read
from ucl.datasets import DatasetError

ONE_HOT = np.eye(3)[Y]
USUAL = {"data": X, "partial_target": sparse.csc_array(CANDIDATES.T * 1.0), "target": ONE_HOT.T}


def mat(variables, **options):
    savemat(content := io.BytesIO(), variables, **options)
    return content.getvalue()


def npz(**arrays):
    np.savez_compressed(content := io.BytesIO(), **arrays)
    return content.getvalue()


def mat73(fill):
    with h5py.File(content := io.BytesIO(), "w", userblock_size=512) as file:
        fill(file)
    return b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + content.getvalue()[128:]


def fill_usual(file):
    for name, value in {"data": X, "partial_target": CANDIDATES.T * 1.0, "target": ONE_HOT.T}.items():
        file.create_dataset(name, data=value.T).attrs["MATLAB_class"] = np.bytes_("double")


FORMS = {
    "version 4": mat(USUAL, format="4"),
    "version 5": mat(USUAL),
    "version 7": mat(USUAL, do_compression=True),
    "version 7.3": mat73(fill_usual),
    "all transposed": mat({name: value.T for name, value in USUAL.items()}),
    "plus and minus one": mat(USUAL | {"partial_target": 2 * CANDIDATES.T - 1, "target": 2 * ONE_HOT.T - 1}),
    "labels from 1": mat(USUAL | {"target": Y + 1}),
    "labels from 0": mat(USUAL | {"target": Y, "data": sparse.csc_array(X)}),
    "nested struct": mat({"outer": {"inner": USUAL, "comment": "text"}}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(form):
    assert_is_the_sample(read(FORMS[form], "data.mat"), has_names=False)


def test_npz_with_class_names():
    assert_is_the_sample(read(npz(X=X, candidates=CANDIDATES, y=Y, class_names=NAMES), "data.npz"))


@pytest.mark.parametrize(
    "stored",
    [
        {"folds": Y + 1},
        {"te_idx": np.arange(1, 19).reshape(6, 3).T},
        {"te_idx": ONE_HOT},
        {"test_idx": np.array([np.arange(start, 19, 3) for start in (1, 2, 3)] + [None], dtype=object)[:3]},
    ],
)
def test_stored_folds(stored):
    assert read(mat(USUAL | stored), "data.mat").folds.tolist() == Y.tolist()


def test_a_train_test_split_keeps_the_test_labels_from_the_candidates():
    variables = {
        "train_data": X[:12],
        "train_p_target": CANDIDATES[:12].T,
        "test_data": X[12:],
        "test_target": ONE_HOT[12:].T,
    }
    data = read(mat(variables), "demo.mat")
    assert data.folds.tolist() == [-1] * 12 + [0] * 6
    assert data.y.tolist() == [-1] * 12 + Y[12:].tolist()
    assert data.candidates[12:].all()


def test_unknown_variables_are_listed_and_can_be_given_roles():
    content = mat({"A": X, "B": CANDIDATES, "C": Y})
    with pytest.raises(DatasetError, match="'A', 'B', 'C'") as refusal:
        read(content, "data.mat")
    assert list(refusal.value.roles) == ["A", "B", "C"]
    assert_is_the_sample(
        read(content, "data.mat", roles={"A": "feature", "B": "candidates", "C": "label"}), has_names=False
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (npz(X=X, candidates=np.array([{1}] * 18, dtype=object)), "pickled"),
        (mat(USUAL | {"data": X[:15]}), "15 rows.*18"),
        (mat(USUAL | {"data": X * 1j}), "real numbers"),
        (mat(USUAL | {"partial_target": CANDIDATES * 0.5}), "0/1"),
        (mat(USUAL | {"partial_target": CANDIDATES * (np.arange(18) != 6)[:, None]}), "Row 7 has no candidate"),
        (mat(USUAL | {"target": CANDIDATES}), "several true labels"),
        (mat(USUAL | {"partial_target": np.ones((3, 18)), "target": Y % 2 + 1}), "from 0 or from 1"),
        (mat(USUAL)[:300], "cut off"),
        (mat73(lambda file: file.update(data=h5py.ExternalLink("other.mat", "data"))), "outside the file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, words):
    with pytest.raises(DatasetError, match=words):
        read(content, "data.mat")

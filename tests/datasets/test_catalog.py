import hashlib
import os
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler

import numpy as np
import pytest

from tests.datasets.samples import assert_is_the_sample
from tests.datasets.test_arrays import FORMS
from ucl import PLKNN
from ucl.datasets import DatasetError, downloads, load_dataset
from ucl.datasets.catalog import ARCHIVE, CATALOG
from ucl.datasets.downloads import Remote, download
from ucl.embedding.layout_store import SHIPPED

CONTENT = FORMS["version 7"]
SHA256, BLOB_ID = hashlib.sha256(CONTENT).hexdigest(), hashlib.sha1(b"blob %d\0" % len(CONTENT) + CONTENT).hexdigest()


@pytest.mark.parametrize(
    ("name", "shape"),
    {
        "fashion": (3000, 50, 10),
        "zoo": (101, 16, 7),
        "glass": (214, 9, 6),
        "yeast": (1484, 8, 10),
        "iris": (150, 4, 3),
        "wine": (178, 13, 3),
        "digits": (1797, 64, 10),
    }.items(),
)
def test_offline_sets(name, shape):
    data = load_dataset(name)
    assert (*data.X.shape, len(data.class_names)) == shape


def test_zoo_names_its_animals():
    data = load_dataset("zoo")
    assert data.class_names[data.y[data.row_names.index("penguin")]] == "bird"


@pytest.mark.parametrize("name", ["blobs", "moons", "rings", "spirals"])
def test_overlap_makes_shapes_harder(name):
    clean, mixed = (load_dataset(name, overlap=overlap) for overlap in (0, 1))
    assert (
        PLKNN().fit(clean.X, clean.y).score(clean.X, clean.y)
        > 0.97
        > PLKNN().fit(mixed.X, mixed.y).score(mixed.X, mixed.y) + 0.1
    )


def test_the_pinned_checksums_are_those_of_the_real_files(shared):
    remotes = [
        remote
        for name in ("lost", "msrcv2", "birdsong", "emotions", "fashion-votes")
        for remote in CATALOG[name].remotes
    ]
    assert all(remote.matches((shared / "datasets" / remote.file_name).read_bytes()) for remote in remotes)


@pytest.mark.parametrize("checksum", [SHA256, BLOB_ID], ids=["sha256", "blob id"])
def test_a_download_reports_progress(served, checksum):
    reports = []
    path = download(Remote("a.mat", f"{served}/file.mat", checksum), lambda *report: reports.append(report))
    assert (path.read_bytes(), reports[-1]) == (CONTENT, (len(CONTENT), len(CONTENT)))


def test_loading_downloads_once(served, monkeypatch, tmp_path):
    monkeypatch.setitem(
        CATALOG, "lost", replace(CATALOG["lost"], remotes=(Remote("lost.mat", f"{served}/file.mat", SHA256),))
    )
    with pytest.raises(DatasetError, match="not on this machine"):
        load_dataset("lost", download=False)
    load_dataset("lost")
    (tmp_path / "file.mat").unlink()
    assert_is_the_sample(load_dataset("lost"), has_names=False)


@pytest.mark.parametrize(
    ("path", "checksum", "cause"),
    [("file.mat", "0" * 64, "checksum"), ("absent", SHA256, "HTTP 404")],
    # The file holds the time, so its checksum in an id would differ between workers.
    ids=["wrong checksum", "absent"],
)
def test_a_failure_leaves_nothing_and_says_which_file_goes_where(served, tmp_path, path, checksum, cause):
    with pytest.raises(DatasetError, match=cause) as failure:
        download(Remote("a.mat", f"{served}/{path}", checksum))
    assert f"{served}/{path}" in str(failure.value)
    assert str(tmp_path / "data" / "a.mat") in str(failure.value)
    assert not list(tmp_path.glob("data/*"))


def test_a_passing_failure_is_tried_again_and_others_can_read_the_file(served, monkeypatch):
    statuses, answer = [503, 429], SimpleHTTPRequestHandler.do_GET
    monkeypatch.setattr(downloads, "_BACKOFF", 0)
    monkeypatch.setattr(
        SimpleHTTPRequestHandler, "do_GET", lambda self: self.send_error(statuses.pop()) if statuses else answer(self)
    )
    umask = os.umask(0o022)
    try:
        path = download(Remote("a.mat", f"{served}/file.mat", SHA256))
    finally:
        os.umask(umask)
    assert (path.read_bytes(), path.stat().st_mode & 0o044) == (CONTENT, 0o044)


def test_fashion_is_small_and_has_its_pictures_and_licence():
    data = load_dataset("fashion")
    assert data.images.shape == (3000, 28, 28)
    assert (data.class_names[data.y[0]], len(data.X) - data.train_size) == ("ankle boot", 2500)
    assert ARCHIVE.stat().st_size + SHIPPED.stat().st_size < 2_000_000
    assert "MIT License" in ARCHIVE.with_name("fashion-LICENSE.txt").read_text(encoding="utf-8")


def test_peoples_votes_belong_to_their_images(shared):
    data = load_dataset("fashion-votes", download=False)
    assert np.array_equal(data.X, load_dataset("fashion").X)
    assert (data.votes.argmax(axis=1) == data.y).mean() > 0.8
    assert np.array_equal(data.candidates, data.votes / data.votes.sum(axis=1, keepdims=True) >= 0.05)

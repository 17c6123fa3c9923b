import time

import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from ucl._runtime.worker import Worker
from ucl.datasets import load_dataset
from ucl.datasets.catalog import CATALOG
from ucl.embedding import layout_store
from ucl.embedding.layout_store import Layouts
from ucl.embedding.layouts import LayoutKind, layout_key, places_of_groups, principal_plane
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.trial import Trial


@pytest.mark.parametrize("name", [name for name, entry in CATALOG.items() if entry.load])
@pytest.mark.parametrize("preprocessing", ["none", "standardize", "unit"])
def test_built_in_sets_ship_a_faithful_layout(tmp_path, name, preprocessing):
    trial = Trial(load_dataset(name), Settings(preprocessing=preprocessing))
    raw, X = trial.pool.X, trial.preprocessed(trial.pool)
    layout = Layouts(tmp_path).get(raw, X, layout_key(raw, preprocessing))
    assert layout.kind is LayoutKind.UMAP
    assert trustworthiness(X, layout.points) > 0.9


def test_flat_data_is_drawn_as_it_is(tmp_path):
    raw = load_dataset("moons").X
    assert np.array_equal(Layouts(tmp_path).get(raw, raw * 2, "key").points, raw)


def wait_for(layouts, *keys):
    deadline = time.monotonic() + 400
    while any(map(layouts.is_pending, keys)) and time.monotonic() < deadline:
        time.sleep(0.05)


@pytest.fixture
def instead_of_umap(monkeypatch):
    def use(function):
        monkeypatch.setattr(layout_store, "Worker", lambda *_, **__: Worker())
        monkeypatch.setattr(layout_store, "umap_layout", function)

    return use


class Call:
    """Stands in for UMAP: a line of Python, run in the worker."""

    def __init__(self, source):
        self.source = source

    def __reduce__(self):
        return eval, (f"lambda X: {self.source}",)


def test_a_killed_worker_is_replaced_and_a_damaged_file_made_again(tmp_path, blobs, instead_of_umap):
    mark, X = str(tmp_path / "died"), blobs[0]
    os = "__import__('os')"
    instead_of_umap(Call(f"X[:, :2] if {os}.path.exists({mark!r}) else ({os}.mkdir({mark!r}), {os}._exit(1))"))
    (tmp_path / "key.npy").write_bytes(b"\x93NUMPY\x01\x00\x10\x00{'descr': (((( \n")
    layouts = Layouts(tmp_path)
    assert layouts.get(X, X, "key").is_pending
    wait_for(layouts, "key")
    assert np.array_equal(Layouts(tmp_path).get(X, X, "key").points, X[:, :2])


def test_the_queue_is_bounded_and_a_layout_has_a_time_limit(tmp_path, blobs, instead_of_umap, monkeypatch):
    instead_of_umap(Call("__import__('time').sleep(1000)"))
    monkeypatch.setattr(layout_store, "_TIME_LIMIT", 1)
    layouts, X = Layouts(tmp_path), blobs[0]
    assert [layouts.get(X, X, str(key), owner=key % 4).is_pending for key in range(6)] == [True] * 4 + [False] * 2
    for owner in (1, 2, 3):
        layouts.forget(owner)
    assert not layouts.is_pending("3")
    wait_for(layouts, "0")
    assert not layouts.get(X, X, "0").is_pending


def test_pca_stands_in_until_umap_is_done_and_uploads_stay_off_the_disk(tmp_path, blobs, instead_of_umap):
    instead_of_umap(Call("X[:, :2]"))  # the real one compiles for over a minute, and a browser test runs it
    X, layouts = blobs[0], Layouts(tmp_path)
    for key in ("public", "private"):
        first = layouts.get(X, X, key, owner="visitor" if key == "private" else None)
        assert (first.kind, first.is_pending) == (LayoutKind.PCA, True)
    wait_for(layouts, "public", "private")
    assert layouts.get(X, X, "private", "visitor").kind is LayoutKind.UMAP
    assert [path.name for path in tmp_path.iterdir()] == ["public.npy"]
    assert Layouts(tmp_path).get(X, X, "public").kind is LayoutKind.UMAP


def test_one_feature_still_makes_a_plane():
    assert principal_plane(np.arange(5.0)[:, None]).shape == (5, 2)


def test_a_prototype_sits_on_an_island_not_between_them():
    points = np.array([[0, 0], [0.1, 0], [0.2, 0], [10, 0], [10.1, 0]])
    assert places_of_groups(points, [np.arange(5)]).tolist() == [2]

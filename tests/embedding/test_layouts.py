import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from ucl._runtime.environment import working_with
from ucl._runtime.jobs import JobBoard
from ucl._runtime.worker import WorkerFailed
from ucl.datasets import load_dataset
from ucl.datasets.catalog import CATALOG
from ucl.embedding.layout_store import Layouts
from ucl.embedding.layouts import LayoutKind, layout_key, places_of_groups, principal_plane
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings


@pytest.mark.parametrize("name", [name for name, entry in CATALOG.items() if entry.load])
@pytest.mark.parametrize("preprocessing", ["none", "standardize", "unit"])
def test_built_in_sets_ship_a_faithful_layout(tmp_path, name, preprocessing):
    trial = LiveTrial(load_dataset(name), Settings(preprocessing=preprocessing))
    raw, X = trial.pool.X, trial.preprocessed(trial.pool)
    layout = Layouts(tmp_path, JobBoard()).get(raw, X, layout_key(raw, preprocessing))
    assert layout.kind is LayoutKind.UMAP
    assert trustworthiness(X, layout.points) > 0.9


def test_flat_data_is_drawn_as_it_is(tmp_path):
    raw = load_dataset("moons").X
    assert np.array_equal(Layouts(tmp_path, JobBoard()).get(raw, raw * 2, "key").points, raw)


def in_place_of_umap(*outcomes):
    """Each call of UMAP has the next outcome: an error, or the first two features. A browser test runs the real one."""
    remaining = iter(outcomes)

    def run(work):
        if error := next(remaining):
            raise error
        return work.data[:, :2]

    return working_with(runner=run)


def test_a_killed_worker_is_replaced_and_a_damaged_file_made_again(tmp_path, blobs):
    (tmp_path / "key.npy").write_bytes(b"\x93NUMPY\x01\x00\x10\x00{'descr': (((( \n")
    with in_place_of_umap(WorkerFailed("killed"), None):
        Layouts(tmp_path, JobBoard()).get(X := blobs[0], X, "key")
    assert np.array_equal(Layouts(tmp_path, JobBoard()).get(X, X, "key").points, X[:, :2])


def test_the_queue_is_bounded_and_a_layout_that_takes_too_long_stays_pca(tmp_path, blobs):
    jobs, X = [], blobs[0]
    layouts = Layouts(tmp_path, JobBoard(jobs.append))
    assert [layouts.get(X, X, str(key), owner=key % 4).is_pending for key in range(6)] == [True] * 4 + [False] * 2
    layouts.forget(3)
    assert not layouts.is_pending("3") and jobs[3].is_discarded
    with in_place_of_umap(TimeoutError()):
        jobs[0].run()
    assert (layouts.get(X, X, "0").is_pending, layouts.get(X, X, "0").kind) == (False, LayoutKind.PCA)


def test_pca_stands_in_until_umap_is_done_and_uploads_stay_off_the_disk(tmp_path, blobs):
    jobs, X = [], blobs[0]
    layouts = Layouts(tmp_path, JobBoard(jobs.append))
    for key in ("public", "private"):
        first = layouts.get(X, X, key, owner="visitor" if key == "private" else None)
        assert (first.kind, first.is_pending) == (LayoutKind.PCA, True)
        with in_place_of_umap(None):
            jobs[-1].run()
    assert layouts.get(X, X, "private", "visitor").kind is LayoutKind.UMAP
    assert [path.name for path in tmp_path.iterdir()] == ["public.npy"]
    assert Layouts(tmp_path, JobBoard()).get(X, X, "public").kind is LayoutKind.UMAP


def test_one_feature_still_makes_a_plane():
    assert principal_plane(np.arange(5.0)[:, None]).shape == (5, 2)


def test_a_prototype_sits_on_an_island_not_between_them():
    points = np.array([[0, 0], [0.1, 0], [0.2, 0], [10, 0], [10.1, 0]])
    assert places_of_groups(points, [np.arange(5)]).tolist() == [2]

import time

import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from ucl.datasets import load_dataset
from ucl.datasets.catalog import CATALOG
from ucl.embedding.layouts import LayoutKind, Layouts, layout_key, places_of_groups, principal_plane
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.trial import Trial


@pytest.mark.parametrize("name", [name for name, entry in CATALOG.items() if entry.load])
@pytest.mark.parametrize("preprocessing", ["none", "standardize", "unit"])
def test_built_in_sets_ship_a_faithful_layout(tmp_path, name, preprocessing):
    trial = Trial(load_dataset(name), Settings(preprocessing=preprocessing))
    raw, X = trial.pool.X, trial.preprocessed(trial.pool)
    layout = Layouts(tmp_path).get(raw, X, layout_key(raw, preprocessing), False)
    assert layout.kind is LayoutKind.UMAP
    assert trustworthiness(X, layout.points) > 0.9


def test_flat_data_is_drawn_as_it_is(tmp_path):
    raw = load_dataset("moons").X
    assert np.array_equal(Layouts(tmp_path).get(raw, raw * 2, "key", False).points, raw)


def test_pca_stands_in_until_umap_is_done_and_uploads_stay_off_the_disk(tmp_path, blobs):
    X, layouts = blobs[0], Layouts(tmp_path)
    for key in ("public", "private"):
        first = layouts.get(X, X, key, is_private=key == "private")
        assert (first.kind, first.is_pending) == (LayoutKind.PCA, True)
    deadline = time.monotonic() + 400
    while (layouts.is_pending("public") or layouts.is_pending("private")) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert layouts.get(X, X, "private", True).kind is LayoutKind.UMAP
    assert [path.name for path in tmp_path.iterdir()] == ["public.npy"]
    assert Layouts(tmp_path).get(X, X, "public", False).kind is LayoutKind.UMAP


def test_one_feature_still_makes_a_plane():
    assert principal_plane(np.arange(5.0)[:, None]).shape == (5, 2)


def test_a_prototype_sits_on_an_island_not_between_them():
    points = np.array([[0, 0], [0.1, 0], [0.2, 0], [10, 0], [10.1, 0]])
    assert places_of_groups(points, [np.arange(5)]).tolist() == [2]

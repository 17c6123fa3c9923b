"""UMAP, which runs in a process of its own: Numba compiles for a minute on first use, and can abort under threads."""

import warnings

from ucl._numerics.arrays import FloatArray

_SEEDED_ROWS = 20_000


def umap_layout(X: FloatArray) -> FloatArray:
    from umap import UMAP

    # With a seed UMAP runs on one thread, so large data goes without.
    seeding = {"random_state": 0, "n_jobs": 1} if len(X) <= _SEEDED_ROWS else {}
    with warnings.catch_warnings(action="ignore"):
        model = UMAP(n_neighbors=min(15, len(X) - 1), min_dist=0.5, compatibility_layout=True, **seeding)
        return model.fit_transform(X)

"""How often draws call two equal methods clearly different: python -m tests.benchmarks.false_findings

Each trial makes a new pool of rows. The two methods are equal on the population that the pool comes from.
"""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from ucl._parameters import TRAIN_SIZE
from ucl.datasets import Dataset
from ucl.experiments import ablate
from ucl.experiments.results.pairing import SplitScores
from ucl.experiments.results.significance import CLEAR_FINDINGS, LEVEL, Design, paired
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.trials.blocks import by_block

KINDS = {
    "features": "nearest class means, on two equally useful sets of features",
    "labels": "the same, on two equally noisy sets of labels",
    "training rows": "each training row helps one method or the other",
    "chance": "the methods differ only by their own randomness",
}
N_CLASSES = 3
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
"""Where Debian's dataset-fashion-mnist puts it."""


def nearest_mean(X, y, new):
    members = y == np.arange(N_CLASSES)[:, None]
    means = members @ X / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return (new @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)


def differences(kind, n_train, n_rows, n_draws, rng):
    """Each draw's difference in each block of rows."""
    y, worth = rng.integers(N_CLASSES, size=n_rows), rng.normal(size=n_rows)
    sides = [(rng.normal(size=(n_rows, 4)) + 1.5 * np.eye(4)[y], y) for _ in range(2)]
    if kind == "labels":
        sides = [(sides[0][0], np.where(rng.random(n_rows) < 0.5, rng.permutation(y), y)) for _ in range(2)]
    for _ in range(n_draws):
        train, test = np.split(rng.permutation(n_rows), [n_train])
        if kind == "training rows":
            lead = np.full(len(test), worth[train].mean())
        elif kind == "chance":
            lead = rng.normal(size=len(test))
        else:
            first, second = (nearest_mean(X[train], labels[train], X[test]) == y[test] for X, labels in sides)
            lead = first.astype(float) - second
        yield by_block(lead / len(test), test, n_rows)


def false_findings(kind, n_train, n_rows=3000, n_draws=10, n_pools=1000):
    """The share of the pools with a clear difference, by our test and by the plain paired t-test."""
    rng, design, found = np.random.default_rng(0), Design(Splitting.DRAWS, n_draws, n_train / n_rows), []
    for _ in range(n_pools):
        table = np.array(list(differences(kind, n_train, n_rows, n_draws, rng)))
        by_draw = table.mean(axis=1)
        is_plainly_clear = (
            abs(by_draw.mean()) > stats.t.isf(LEVEL / 2, n_draws - 1) * by_draw.std(ddof=1) / n_draws**0.5
        )
        found.append((paired(pd.DataFrame(table), design).finding in CLEAR_FINDINGS, is_plainly_clear))
    return np.mean(found, axis=0)


def on_real_pools(folder):
    """The true spread of a difference over 20 separate pools of Fashion-MNIST, beside the standard errors given."""
    pixels, y = (
        np.frombuffer(gzip.decompress((folder / f"train-{name}-ubyte.gz").read_bytes()), np.uint8, offset=offset)
        for name, offset in (("images-idx3", 16), ("labels-idx1", 8))
    )
    X = normalize(PCA(50, random_state=0).fit_transform(np.sqrt(pixels.reshape(len(y), -1) / np.float32(255))))
    rows = []
    for number, pool in enumerate(np.arange(len(y)).reshape(20, -1)):
        data = Dataset(name="pool", X=X[pool], y=y[pool], class_names=tuple("0123456789"), is_scaled=True)
        fits = ablate(data, ["pn", "none"], r=4, train_size=500, seeds=[2 * number, 2 * number + 1], n_jobs=-1)
        scores = SplitScores(fits.assign(variant=fits["method"], title=""), "accuracy")
        rows += [vars(scores.difference(name, "P/U/N")) | {"name": name} for name in scores.variants[1:]]
    return pd.DataFrame(rows).groupby("name").agg(true=("mean", "std"), given=("standard_error", "mean"))


def main():
    sizes = (int(TRAIN_SIZE.low), *TRAIN_SIZE.sweep, 2000, 2700)
    for n_draws in (10, 20):
        print(f"\n{n_draws} draws from 3,000 rows; ours (plain)")
        for kind, about in KINDS.items():
            rates = ("{:.1%} ({:.0%})".format(*false_findings(kind, size, n_draws=n_draws)) for size in sizes)
            print(about, dict(zip(sizes, rates, strict=True)), flush=True)
    if FASHION_MNIST.is_dir():
        print(on_real_pools(FASHION_MNIST))


if __name__ == "__main__":
    main()

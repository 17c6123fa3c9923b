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
from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, run
from ucl.experiments.results import Scores
from ucl.experiments.significance import CLEAR_VERDICTS, LEVEL, Overlap, paired
from ucl.trials.metrics import N_BLOCKS, blocks_of
from ucl.trials.specs import Splitting

KINDS = {
    "features": "nearest class means, on two equally useful sets of features",
    "labels": "the same, on two equally noisy sets of labels, which each seed makes anew",
    "training rows": "each training row helps one method or the other",
    "rows and chance": "the same, with three times as much variance again from each fit's seed",
    "chance": "the methods differ only by their own randomness",
}
N_CLASSES = 3
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
"""Where Debian's dataset-fashion-mnist puts it."""


def nearest_mean(X, y, new):
    members = y == np.arange(N_CLASSES)[:, None]
    means = members @ X / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return (new @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)


def differences(kind, n_train, n_rows, n_draws, n_seeds, rng):
    """Each draw's difference in each block of rows, under each seed."""
    y, worth, blocks = rng.integers(N_CLASSES, size=n_rows), rng.normal(size=n_rows), blocks_of(n_rows)
    features = [rng.normal(size=(n_rows, 4)) + 1.5 * np.eye(4)[y] for _ in range(2)]
    draws = [np.split(rng.permutation(n_rows), [n_train]) for _ in range(n_draws)]
    for _ in range(n_seeds):
        sides = [(X, y) for X in features]
        if kind == "labels":
            sides = [(features[0], np.where(rng.random(n_rows) < 0.5, rng.permutation(y), y)) for _ in range(2)]
        for train, test in draws:
            if kind in ("training rows", "rows and chance"):
                spread = (3 * (1 - n_train / n_rows) / n_train) ** 0.5 if kind == "rows and chance" else 0
                lead = np.full(len(test), worth[train].mean() + spread * rng.normal())
            elif kind == "chance":
                lead = rng.normal(size=len(test))
            else:
                first, second = (nearest_mean(X[train], labels[train], X[test]) == y[test] for X, labels in sides)
                lead = first.astype(float) - second
            yield N_BLOCKS * np.bincount(blocks[test], lead / len(test), N_BLOCKS)


def false_findings(kind, n_train, n_rows=3000, n_draws=10, n_seeds=1, n_pools=2000):
    """The share of the pools with a clear difference, by our test and by the plain paired t-test."""
    rng, found = np.random.default_rng(0), []
    overlap = Overlap(Splitting.DRAWS, n_draws, n_train / n_rows, np.tile(np.arange(n_draws), n_seeds))
    for _ in range(n_pools):
        table = np.array(list(differences(kind, n_train, n_rows, n_draws, n_seeds, rng)))
        by_fit = table.mean(axis=1)
        is_plainly_clear = abs(by_fit.mean()) > stats.t.isf(LEVEL / 2, len(table) - 1) * stats.sem(by_fit)
        found.append((paired(table, overlap).verdict in CLEAR_VERDICTS, is_plainly_clear))
    return np.mean(found, axis=0)


def on_real_pools(folder):
    """The true spread of a difference over 20 separate pools of Fashion-MNIST, beside the standard errors given."""
    pixels, y = (
        np.frombuffer(gzip.decompress((folder / f"train-{name}-ubyte.gz").read_bytes()), np.uint8, offset=offset)
        for name, offset in (("images-idx3", 16), ("labels-idx1", 8))
    )
    X = normalize(PCA(50, random_state=0).fit_transform(np.sqrt(pixels.reshape(len(y), -1) / np.float32(255))))
    rows = []
    models = {"P/U/N": {}, "PN": {"partition": "pn"}, "No partition": {"partition": "none"}, "ρ = 0.05": {"rho": 0.05}}
    for number, pool in enumerate(np.arange(len(y)).reshape(20, -1)):
        data = Dataset(name="pool", X=X[pool], y=y[pool], class_names=tuple("0123456789"), is_scaled=True)
        spec = DataSpec(r=4, train_size=500)
        variants = [Variant(name, spec, ModelSpec.of("ucl", **values), source=data) for name, values in models.items()]
        scores = Scores(run(Study(variants, splits=Splits(10, (2 * number, 2 * number + 1))), -1).fits, "accuracy")
        rows += [vars(scores.difference(at, 0)) | {"name": name} for at, name in enumerate(models) if at]
    table = pd.DataFrame(rows).groupby("name").agg(true=("mean", "std"), given=("standard_error", "mean"))
    return table.assign(ratio=table["given"] / table["true"])


def main():
    if FASHION_MNIST.is_dir():
        print(on_real_pools(FASHION_MNIST), flush=True)
    sizes = (int(TRAIN_SIZE.low), *TRAIN_SIZE.sweep, 2000, 2700)
    for n_seeds in (2, 1):
        print(f"\n10 draws from 3,000 rows under {n_seeds} seed(s); ours (plain)")
        for kind, about in KINDS.items():
            rates = ("{:.1%} ({:.0%})".format(*false_findings(kind, size, n_seeds=n_seeds)) for size in sizes)
            print(about, dict(zip(sizes, rates, strict=True)), flush=True)


if __name__ == "__main__":
    main()

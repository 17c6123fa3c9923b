"""Time, peak memory and the neighbours' recall on large data: python -m tests.benchmarks.scale [CASE ...]

Each case runs in a fresh process. `images` needs Fashion-MNIST's training files, from Debian's dataset-fashion-mnist
or in the folder that FASHION_MNIST_DIR names.
"""

import gzip
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.common import STAGES, dense_operations, multiply_rate, peak_gigabytes, stage_times, synthetic
from ucl import UCL
from ucl._numerics.neighbours import query_neighbours
from ucl.datasets import Dataset, make_partial


def images():
    folder = Path(os.environ.get("FASHION_MNIST_DIR", "/usr/share/datasets/fashion-mnist"))
    pixels = np.frombuffer(gzip.decompress((folder / "train-images-idx3-ubyte.gz").read_bytes()), np.uint8, offset=16)
    y = np.frombuffer(gzip.decompress((folder / "train-labels-idx1-ubyte.gz").read_bytes()), np.uint8, offset=8)
    X, names = pixels.reshape(len(y), -1) / 255, tuple(map(str, range(10)))
    return Dataset(name="Fashion-MNIST", X=X, y=y.astype(int), candidates=make_partial(y, r=1), class_names=names)


CASES = {
    "soccer": partial(synthetic, 17_472, 279, 171, 0.5),
    "10k": partial(synthetic, 10_000, 50, 10),
    "100k": partial(synthetic, 100_000, 50, 10),
    "images": images,
    "1m": partial(synthetic, 1_000_000, 50, 10),
}


def recall(graph, X):
    """For a thousand rows, return the share of the true neighbours that were found, and how much farther those are."""
    rows = np.linspace(0, len(X) - 1, 1000).astype(int)
    true = query_neighbours(X, X[rows], graph.neighbours.shape[1] + 1)
    is_found = (true.indices[:, 1:, None] == graph.neighbours[rows, None]).any(axis=2)
    return is_found.mean(), graph.distances[rows].sum() / true.distances.sum() - 1


def measure(case, rate):
    data = CASES[case]()
    with stage_times() as seconds:
        model = UCL().fit(data.X, data.candidates)
    peak = peak_gigabytes()
    total, stages = sum(seconds.values()), ", ".join(f"{stage} {seconds[stage]:.1f}" for stage in STAGES[:-1])
    found, farther = recall(model._graph, data.X)
    return (
        f"{data}: {total:.1f} s, {peak:.2f} GB, {dense_operations(model, data.X) / total / rate:.0%} of the matrix rate"
        f"\n  {stages}\n  recall {found:.3f}, neighbours {abs(farther):.1%} farther, "
        f"training accuracy {model.score(data.X[:2000], data.y[:2000]):.3f}"
    )


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(partial(measure, rate=multiply_rate()), sys.argv[1:] or CASES):
            print(line, flush=True)

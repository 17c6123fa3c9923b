"""A million-row CSV, read by `read_dataset` and by pandas: python -m tests.benchmarks.reading"""

import tempfile
import timeit
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.common import synthetic
from ucl.datasets import DatasetError, read_dataset


def seconds(read, path):
    return min(timeit.repeat(partial(read, path), number=1, repeat=3))


def refuse(path):
    with suppress(DatasetError):
        read_dataset(path)


if __name__ == "__main__":
    data = synthetic(1_000_000, 10, 5)
    names = np.array(["owl", "crow", "wren", "hawk", "tern"])
    plain = (
        pd.DataFrame(data.X.round(4))
        .add_prefix("x")
        .assign(candidates=["|".join(names[row]) for row in data.candidates])
    )
    mixed = plain.assign(
        id=[f"item-{row}" for row in plain.index], site=names[data.y][::-1], x0=plain["x0"].where(plain.index % 9 > 0)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for title, table in {"numbers": plain, "with ids, a category and gaps": mixed}.items():
            table.to_csv(path, index=False)
            ours, theirs = seconds(read_dataset, path), seconds(pd.read_csv, path)
            print(f"{title}: {ours:.2f} s, pandas {theirs:.2f} s, {ours / theirs:.1f}×")
        pd.concat([plain, plain[:200_000]]).to_csv(path, index=False)
        print(f"refusing 1,200,000 rows: {seconds(refuse, path):.2f} s")

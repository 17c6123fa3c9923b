"""Runs UMAP in its own process: Numba compiles for a minute on first use, and can abort under threads.

It reads one .npy array from standard input and answers with one on standard output, until the input ends.
"""

import io
import os
import struct
import sys
import threading
import warnings
from queue import SimpleQueue
from typing import IO

import numpy as np

from ucl._numerics.arrays import FloatArray

_SEEDED_ROWS = 20_000


def umap_layout(X: FloatArray) -> FloatArray:
    from umap import UMAP

    # With a seed UMAP runs on one thread, so large data goes without.
    seeding = {"random_state": 0, "n_jobs": 1} if len(X) <= _SEEDED_ROWS else {}
    with warnings.catch_warnings(action="ignore"):
        return UMAP(n_neighbors=min(15, len(X) - 1), min_dist=0.5, compatibility_layout=True, **seeding).fit_transform(
            X
        )


def send(stream: IO[bytes], array: FloatArray) -> None:
    buffer = io.BytesIO()
    np.save(buffer, array)
    stream.write(struct.pack("<Q", buffer.tell()) + buffer.getvalue())
    stream.flush()


def receive(stream: IO[bytes]) -> FloatArray:
    header = stream.read(8)
    if len(header) < 8:
        raise EOFError("The other process has ended.")
    return np.load(io.BytesIO(stream.read(struct.unpack("<Q", header)[0])))


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    if hasattr(os, "nice"):
        os.nice(15)
    requests: SimpleQueue[FloatArray] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(receive(sys.stdin.buffer))
        finally:
            os._exit(0)  # the server is gone, so stop even in the middle of a layout

    threading.Thread(target=listen, daemon=True).start()
    while True:
        send(answers, umap_layout(requests.get()))


if __name__ == "__main__":
    _serve()

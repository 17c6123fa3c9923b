"""Time and peak memory on large synthetic data, each in a fresh process: python -m tests.benchmarks.scale"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor

from tests.benchmarks.common import STAGES, stage_times, synthetic
from ucl import UCL

SHAPES = ((17_472, 279, 171, 0.5), (10_000, 50, 10), (30_000, 50, 10), (100_000, 50, 10))


def measure(shape):
    data = synthetic(*shape)
    with stage_times() as seconds:
        model = UCL().fit(data.X, data.candidates)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    stages = ", ".join(f"{stage} {seconds[stage]:.1f}" for stage in STAGES[:-1])
    accuracy = model.score(data.X[:2000], data.y[:2000])
    return f"{data}: {sum(seconds.values()):.1f} s, {peak:.2f} GB, training accuracy {accuracy:.2f}\n  {stages}"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(measure, SHAPES):
            print(line, flush=True)

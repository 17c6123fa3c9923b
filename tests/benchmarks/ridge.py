"""The automatic ridge beside the best fixed one, and its cost: python -m tests.benchmarks.ridge"""

from functools import partial
from statistics import median
from timeit import timeit

from ucl.experiments import sweep
from ucl.models.ridge_choice import RIDGES
from ucl.trials.live import LiveTrial
from ucl.trials.preparation import open_source
from ucl.trials.settings import Settings

SEED = 7
"""The choice's constants were set under seeds 0 to 2."""
CONDITIONS = {
    "Fashion": ("fashion", {"r": 4}),
    "Fashion, η = 0.2": ("fashion", {"r": 4, "noise": 0.2}),
    "Fashion, r = 7": ("fashion", {"r": 7}),
    "Fashion, a look-alike": ("fashion", {"r": 1, "look_alike": True}),
    "Lost": ("lost", {}),
    "MSRCv2": ("msrcv2", {}),
    "Yeast": ("yeast", {"r": 2}),
    "Spirals": ("spirals", {"train_size": 300}),
    "Moons, η = 0.2": ("moons", {"train_size": 300, "noise": 0.2, "p": 0.5}),
    "Wine": ("wine", {}),
    "Zoo": ("zoo", {"r": 2}),
}


def cost(method, dataset, protocol):
    """The median time of an automatic fit as a multiple of a plain one's, without their predictions."""
    settings = Settings(dataset=dataset, subsample=False, method=method, **protocol)
    usual = LiveTrial(open_source(dataset, settings, settings.seed), settings)
    trials = (usual, usual.with_settings(ridge="auto"))
    times = [
        [timeit(partial(trial.new_model().fit, trial.X, trial.candidates), number=1) for trial in trials]
        for _ in range(5)
    ]
    return median(automatic / plain for plain, automatic in times)


def main():
    for title, (dataset, protocol) in CONDITIONS.items():
        for method in ("sure", "ucl"):
            fits = sweep(method, {"ridge": [*RIDGES, "auto"]}, dataset, seeds=[SEED], n_jobs=-1, **protocol)
            means = fits.groupby("ridge", sort=False)["accuracy"].mean()
            fixed = means.drop("auto")
            print(
                f"{title}, {method}: default {means[0.05]:.3f}, best {fixed.max():.3f} at {fixed.idxmax()}, "
                f"auto {means['auto']:.3f} ({means['auto'] - fixed.max():+.3f}), "
                f"{cost(method, dataset, protocol):.1f}×",
                flush=True,
            )


if __name__ == "__main__":
    main()

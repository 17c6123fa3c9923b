"""Ten-fold accuracy over three seeds: python -m tests.benchmarks.accuracy [PART ...]

The parts are default, exact, plus, uci, jury, made and losses.
"""

import sys

import joblib
import numpy as np
import pandas as pd

from ucl._runtime.environment import StageCache, working_with
from ucl.datasets import load_dataset
from ucl.datasets.record import take_rows
from ucl.models.plnet import LOSSES
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings

PLENCH = {"hidden_units": 500, "n_steps": 1500, "learning_rate": 1e-3, "weight_decay": 1e-5, "batch_size": 128}
REAL = ("lost", "msrcv2", "birdsong")
PLUS = {
    "SURE": {"method": "sure"},
    "UCL": {},
    "blend": {"method": "ucl-plus", "cooccurrence": False},
    "co-occurrence": {"method": "ucl-plus", "blend": False},
    "UCL+": {"method": "ucl-plus"},
    "UCL+, no partition": {"method": "ucl-plus", "partition": "none"},
}
JURY = {
    "Jury": {"method": "jury"},
    "no leaving out": {"method": "jury", "leave_out": False},
    "no balance": {"method": "jury", "balance": False},
    "no adapting": {"method": "jury", "adapt_kernel": False},
    "on UCL's features": {"method": "ucl-jury"},
}


def open_data(name, seed):
    """A name that ends in -tail keeps ever fewer of each class's rows, down to a twentieth."""
    data = load_dataset(name.removesuffix("-tail"), random_state=seed)
    if not name.endswith("-tail"):
        return data
    rng, n_classes = np.random.default_rng(seed), len(data.class_names)
    kept = 20.0 ** (-rng.permutation(n_classes) / (n_classes - 1))
    return take_rows(data, np.flatnonzero(rng.random(len(data.X)) < kept[data.y]))


def accuracies(name, base, variants, seed):
    data = open_data(name, seed)
    scores = {title: [] for title in variants}
    for fold in range(10):
        with working_with(cache=StageCache(2**30)):
            for title, changes in variants.items():
                trial = LiveTrial(data, Settings(dataset=name, seed=seed).with_changes(**base | changes))
                scores[title].append(trial.fold(fold).metrics.accuracy)
    return {"data": " ".join([name, *(f"{key}={value}" for key, value in base.items())])} | {
        title: np.mean(folds) for title, folds in scores.items()
    }


def report(conditions, variants):
    tasks = (joblib.delayed(accuracies)(name, base, variants, seed) for name, base in conditions for seed in range(3))
    table = pd.DataFrame(joblib.Parallel(-1)(tasks)).groupby("data", sort=False).mean()
    table.loc["mean"] = table.mean()
    print(table.round(4).to_string(), flush=True)


def time_ratio(name):
    data = load_dataset(name)
    trials = [LiveTrial(data, Settings(method=method)) for method in ("ucl", "ucl-plus")]
    seconds = np.median([[trial.fold(fold).metrics.seconds for trial in trials] for fold in range(5)], axis=0)
    return seconds[1] / seconds[0]


def main(part):
    if part == "default":
        report([(name, {}) for name in REAL], {"UCL": {}})
    elif part == "exact":
        stresses = ({}, {"sigma": 0.1}, {"rho": 0.5}, {"sigma": 0.1, "rho": 0.5})
        report(
            [(name, base) for name in ("glass", "lost") for base in stresses],
            {"default": {}, "exact": {"solver": "exact"}},
        )
    elif part == "plus":
        report([(name, {}) for name in REAL], PLUS)
        print("UCL+ over UCL in time:", {name: round(time_ratio(name), 2) for name in ("glass", "yeast", *REAL)})
    elif part == "uci":
        pair = {title: PLUS[title] for title in ("UCL", "UCL+")}
        report([(name, {"r": r}) for name in ("zoo", "glass", "yeast", "digits") for r in (1, 2, 3)], pair)
        report(
            [(name, {}) for name in ("iris", "wine", "spirals", "moons")]
            + [(name, {"epsilon": 0.7}) for name in ("glass", "digits")],
            pair,
        )
    elif part == "jury":
        report([(name, {}) for name in REAL], JURY)
    elif part == "made":
        names = ("zoo", "glass", "yeast", "digits", "moons", "spirals", "digits-tail", "fashion-tail")
        report([(name, {"r": r}) for name in names for r in (1, 2, 3)], {"UCL+": PLUS["UCL+"], "Jury": JURY["Jury"]})
    elif part == "losses":
        linear = {loss: {"method": loss} for loss in LOSSES}
        report([("lost", {"preprocessing": "standardize"})], linear)
        hidden = {loss: changes | {"arguments": tuple(PLENCH.items())} for loss, changes in linear.items()}
        report([(name, {"preprocessing": "standardize"}) for name in REAL[:2]], hidden)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["default"]:
        main(part)

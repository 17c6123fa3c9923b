"""When the uncertain region helps, and why: python -m tests.benchmarks.uncertainty"""

import pandas as pd

from ucl.experiments import ablate, summarize

CONDITIONS = {
    "Fashion, r = 1": ("fashion", {"r": 1}),
    "Fashion, r = 2": ("fashion", {"r": 2}),
    "Fashion, r = 4": ("fashion", {"r": 4}),
    "Fashion, r = 6": ("fashion", {"r": 6}),
    "Fashion, r = 4, 200 rows": ("fashion", {"r": 4, "train_size": 200}),
    "Fashion, r = 4, η = 0.2": ("fashion", {"r": 4, "noise": 0.2}),
    "Fashion, a look-alike": ("fashion", {"r": 1, "look_alike": True}),
    "Fashion, people's votes": ("fashion-votes", {}),
    "Lost": ("lost", {}),
    "MSRCv2": ("msrcv2", {}),
}


def changes_and_counts(dataset, protocol):
    """Each strategy's change from P/U/N, with the prototypes that Eq. 5 gives it and with as many as P/U/N has."""
    usual, equal = (
        ablate(dataset, ["pn", "u-joins-p", "none"], equal_prototypes=is_equal, seeds=3, n_jobs=-1, **protocol)
        for is_equal in (False, True)
    )
    equal = equal[equal["method"].isin(["PN", "No partition"])]
    fits = pd.concat([usual, equal.assign(method=equal["method"] + ", equal count")])
    table = summarize(fits).table.set_index("method")[["mean", "change", "interval"]] * 100
    means = fits.groupby("method")[["uncertain", "features"]].mean()
    return table.join(means).assign(uncertain=means["uncertain"] * 100)


def main():
    for title, (dataset, protocol) in CONDITIONS.items():
        print(f"\n{title}\n{changes_and_counts(dataset, protocol).round(1).to_string(na_rep='')}", flush=True)


if __name__ == "__main__":
    main()

"""When the uncertain region helps, and why: python -m tests.benchmarks.uncertainty"""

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


def changes(dataset, protocol, strategies, **switches):
    """Each strategy's change from P/U/N, as cells of the doc's table."""
    fits = ablate(dataset, strategies, seeds=3, n_jobs=-1, **protocol, **switches)
    table, means = summarize(fits).table, fits.groupby("method")[["uncertain", "features"]].mean()
    cells = {"P/U/N": f"{table['mean'][0]:.1%}", "in U": f"{means['uncertain']['P/U/N']:.0%}"}
    for row in table[1:].itertuples():
        bold = "**" if row.finding != "not clear" else ""
        size = means["features"][row.method]
        cells[row.method] = f"{bold}{100 * row.change:+.1f}{bold} ± {100 * row.interval:.1f} [{size:.0f}]"
    return cells


def main():
    for title, (dataset, protocol) in CONDITIONS.items():
        print(f"\n{title}")
        print("one ridge:", changes(dataset, protocol, ["pn", "u-joins-p", "none"]))
        print("equal counts:", changes(dataset, protocol, ["pn", "none"], equal_prototypes=True))
        print("own ridges:", changes(dataset, protocol, ["pn", "u-joins-p", "none"], own_ridge=True), flush=True)


if __name__ == "__main__":
    main()

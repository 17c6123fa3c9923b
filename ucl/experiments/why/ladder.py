"""From the plain features to UCL's, one change at a time."""

import pandas as pd

from ucl._parameters import AUTO, RHO
from ucl.experiments.results.pairing import SplitScores, judged, score_column
from ucl.experiments.results.significance import CLEAR_FINDINGS, Difference, Finding
from ucl.experiments.results.wording import size_of
from ucl.experiments.setup.designs import Run, Study, with_own_ridge
from ucl.experiments.setup.known_methods import PAPERS_METHOD
from ucl.experiments.setup.methods import method_of, plain_counterpart, title_of
from ucl.experiments.setup.settings import Settings

PLAIN, ALL_ROWS, SHARED, OWN, WHOLE = "plain", "all rows", "shared", "own", "whole"
_UNPARTITIONED = "none"
_CAUSES = {
    ALL_ROWS: "describing a row by distances at all",
    SHARED: "keeping only a few prototypes",
    OWN: "giving each class its own prototypes",
}
_CLEARLY_FEWER = 1.5


def rungs(whole: Settings) -> list[Run]:
    """Return the runs from the plain features up to `whole`, which has UCL's stages."""
    own = whole.with_changes(method=PAPERS_METHOD.name, classifier=method_of(whole).classifier)
    shared = own.with_changes(partition=_UNPARTITIONED)
    steps = [
        (PLAIN, "Plain features", plain_counterpart(whole)),
        (ALL_ROWS, "Distances to all rows", shared.with_changes(rho=RHO.high)),
        (SHARED, "To shared prototypes", shared),
        (OWN, "To each class's own", own),
        (WHOLE, f"With what {method_of(whole).title} adds", whole),
    ]
    runs = [Run(Study.EXPLANATION, *steps[0])]
    for step in steps[1:]:
        is_same = step[2] == runs[-1].settings or (step[0] == WHOLE and method_of(whole) is method_of(own))
        runs += [] if is_same else [Run(Study.EXPLANATION, *step)]
    return runs


def at_own_ridges(runs: list[Run]) -> list[Run]:
    """Return the ladder's two ends, each with a ridge of its own choice; or nothing, if that would change nothing."""
    whole = runs[-1].settings
    if not method_of(whole).has_ridge or whole.ridge == AUTO:
        return []
    return [with_own_ridge(runs[0]), with_own_ridge(runs[-1])]


def climb(fits: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each rung: its `mean`, its size, and its `change` from the rung before."""
    scores = SplitScores(fits, score_column(fits))
    steps = [Difference(0.0), *map(scores.difference, scores.variants[1:], scores.variants)]
    table = pd.DataFrame({"variant": scores.variants, "title": scores.titles, "difference": pd.Series(steps)})
    table["mean"] = [scores.of(variant).mean(axis=1).mean() for variant in scores.variants]
    table["is_reference"] = table.index == 0
    return judged(table.join(fits.groupby("variant")[["effective_parameters", "features"]].mean(), on="variant"))


def gap_of(fits: pd.DataFrame) -> Difference:
    """Return the last rung's lead over the first."""
    scores = SplitScores(fits, score_column(fits))
    return scores.difference(scores.variants[-1], scores.variants[0])


def verdict(table: pd.DataFrame, gap: Difference, own_gap: Difference | None, whole: Settings) -> str:
    """Say how large the gap is, which rung makes most of it, and what is left of it at each side's own ridge."""
    ours, theirs = title_of(whole), f"{title_of(plain_counterpart(whole))} alone"
    sentences = [f"{ours} is {_standing(gap)} {theirs}."]
    steps = table[1:].dropna(subset="change")
    if len(steps) and steps["change"].any():
        # A clear gap is explained by the step that goes its way. Steps can also cancel out, which is worth saying.
        sign = {Finding.HIGHER: 1, Finding.LOWER: -1}.get(gap.finding)
        step = steps.iloc[int((steps["change"] * sign if sign else steps["change"].abs()).argmax())]
        cause = _CAUSES.get(step["variant"], f"what {method_of(whole).title} adds")
        doubt = ", though that is not clear by itself" if step["finding"] == Finding.UNCLEAR else ""
        kind = "gain" if step["change"] > 0 else "loss"
        sentences.append(f"The largest {kind} on the way, {size_of(step['change'])}, comes with {cause}{doubt}.")
    plain_size, size = table["effective_parameters"].iloc[[0, -1]]
    if plain_size > _CLEARLY_FEWER * size:
        sentences.append(
            f"Distances smooth the classifier: it averages {size:,.0f} effective parameters on them, and "
            f"{plain_size:,.0f} on the plain features."
        )
    if own_gap is not None and own_gap.finding is not Finding.UNTESTED:
        sentences.append(f"When each chooses its own ridge, {ours} is {_standing(own_gap)} it.")
    return " ".join(sentences)


def _standing(gap: Difference) -> str:
    side = "ahead of" if gap.mean >= 0 else "behind"
    if gap.finding in CLEAR_FINDINGS:
        return f"{size_of(gap.mean)} {side}"
    return f"{size_of(gap.mean)}, which is not clear, {side}" if gap.mean else "level with"

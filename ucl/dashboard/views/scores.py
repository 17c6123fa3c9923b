"""Held-out figures: one fold at once, then all folds as they finish."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl.dashboard.background.jobs import Job
from ucl.dashboard.state.records import ShownScore
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import text
from ucl.datasets.record import content_key
from ucl.experiments.results.significance import Difference
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import FoldResult, Trial


def fold_scores(trial: Trial, results: Sequence[FoldResult]) -> list[float]:
    return [result.metrics.value_of(trial.score_name) for result in results]


def _change(name: str, trial: Trial, value: float) -> str:
    """How the figure differs from the last one that was shown, for other settings on the same data."""
    scope, shown = (content_key(trial.source), trial.score_name, len(trial.data.X)), session().shown_scores.get(name)
    if shown is None or shown.scope != scope:
        shown = ShownScore(scope, trial.settings, value, before=np.nan)
    elif shown.settings != trial.settings:
        shown = ShownScore(scope, trial.settings, value, before=shown.value)
    session().shown_scores[name] = shown
    return "" if np.isnan(value - shown.before) else f"{text.points(value - shown.before)} since the last move"


def held_out_stat(trial: Trial, result: FoldResult) -> None:
    label = f"{METRICS[trial.score_name].title}, one fold"
    value = result.metrics.value_of(trial.score_name)
    text.stat(
        label,
        text.percent(value),
        _change("fold", trial, value) or f"on {len(result.rows):,} unseen rows",
        name="held-out",
    )


def cross_validated_stat(trial: Trial, job: Job[FoldResult], title: str = "", name: str = "cross-validated") -> None:
    is_complete = job.is_complete
    scores = pd.Series(fold_scores(trial, job.results[:]), dtype=float)
    label = f"{title or METRICS[trial.score_name].title}, {job.total} {'fold' if job.total == 1 else 'folds'}"
    value = text.percent(scores.mean()) + (f" ± {100 * scores.std():.1f}" if scores.count() > 1 else "")
    if is_complete:
        text.stat(label, value, _change(name, trial, scores.mean()) or "mean ± deviation over the folds", name=name)
    else:
        text.stat(
            label,
            value if len(scores) else "…",
            job.error or f"so far: {len(scores)} of {job.total} folds",
            name=name,
            is_provisional=True,
        )


def score_meaning(trial: Trial) -> str:
    if trial.score_name == "covering":
        return (
            "Without true labels, the covering rate counts the held-out "
            "predictions that fall inside their candidate set."
        )
    return "Held-out rows are unseen: scaling, graph and prototypes are fitted without them."


def fit_notes(trial: Trial, notes: Sequence[str]) -> None:
    """Say how the fit departed from the paper's method, and what makes it costly."""
    if trial.settings.tau_low == 0 and trial.settings.has_papers_cuts:
        text.notice(
            "τl = 0 puts every non-candidate in U, which multiplies the prototypes and the time that a fit takes.",
            "warning",
        )
    if notes:
        text.caption("Shortcuts in this fit: " + " ".join(dict.fromkeys(notes)))


def difference_stat(label: str, difference: Difference | None) -> None:
    if difference is None:
        text.stat(label, "…", "when all folds are in", name="difference", is_provisional=True)
        return
    verdict = "no clear difference" if difference.outcome == "tie" else "a clear difference"
    detail = (
        f"± {100 * difference.half_width:.1f}: {verdict}"
        if np.isfinite(difference.half_width)
        else "on one fold, untested"
    )
    text.stat(label, text.points(difference.mean), detail, name="difference")

"""Held-out figures, which sharpen as their folds or draws finish."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ucl.dashboard.background.jobs import Job
from ucl.dashboard.state.records import LastMove
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import progress, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.results.significance import Finding, paired
from ucl.experiments.results.wording import describe_difference
from ucl.experiments.setup.describing import differences
from ucl.experiments.setup.methods import method_of, plain_counterpart, title_of
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.studies.cross_validation import plan_fits, usual_repeats
from ucl.experiments.studies.designs import Run, Study
from ucl.experiments.studies.tasks import Plan, run_task
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.figures.experiments import fold_strip

_FEWEST_TESTED_ROWS = 200
_REPEAT_SECONDS = 6
FEATURES_ADD = "What UCL's features add"


def with_and_without_features(trial: Trial) -> tuple[Trial, Trial]:
    """The classifier on UCL's features, and on the plain ones. One of the two is `trial`."""
    staged = trial.with_stages
    return staged, Trial(trial.source, plain_counterpart(trial.settings)) if staged is trial else trial


def side_title(trial: Trial) -> str:
    title = title_of(trial.settings)
    return title if method_of(trial.settings).has_stages else f"{title} alone"


def fold_scores(trial: Trial, results: Sequence[FoldResult]) -> list[float]:
    return [result.metrics.value_of(trial.score_name) for result in results]


def held_out_stat(trial: Trial, job: Job[FoldResult], title: str = "", name: str = "held-out") -> None:
    """The mean over the splits so far, once they have tested enough rows to mean something."""
    results = job.results[:] or ([trial.fold(0)] if trial.has_fold(0) else [])
    scores, splits = pd.Series(fold_scores(trial, results), dtype=float), split_noun(trial.splitting, job.total)
    n_tested = sum(len(result.rows) for result in results)
    value = text.percent(scores.mean()) + (f" ± {100 * scores.std():.1f}" if scores.count() > 1 else "")
    if not job.is_complete:
        value = value if n_tested >= _FEWEST_TESTED_ROWS else "…"
        detail = job.error or progress.queue_note(job) or f"so far: {len(results)} of {job.total} {splits}"
    elif len(results) == 1:
        detail = f"on {n_tested:,} unseen rows"
    else:
        detail = f"mean ± standard deviation of {job.total} {splits}"
    label = METRICS[trial.score_name].title
    text.stat(f"{label}, {title}" if title else label, value, detail, name=name, is_provisional=not job.is_complete)


def headline_stat(trial: Trial) -> None:
    """A draw tests thousands of rows, so the model on the maps can be judged at once. Folds need each other."""
    first = trial.fold(0)
    if trial.splitting is not Splitting.DRAWS:
        held_out_stat(trial, progress.cross_validation(trial))
        return
    value = text.percent(first.metrics.value_of(trial.score_name))
    model = "the model on the maps" if trial.with_stages is trial else side_title(trial)
    detail = f"of {model}, on {len(first.rows):,} unseen rows"
    text.stat(METRICS[trial.score_name].title, value, detail, name="held-out")


def own_splits(trial: Trial) -> None:
    first, job = trial.fold(0), progress.cross_validation(trial)
    values = pd.Series(fold_scores(trial, job.results[:] or [first]))
    splits = split_noun(trial.splitting, job.total)
    summary = f"So far {len(values)} of {job.total}."
    if job.is_complete:
        spread = f" ± {100 * values.std():.1f}, the standard deviation of {job.total} {splits}" if job.total > 1 else ""
        summary = f"It is {text.percent(values.mean())}{spread}."
    split_strip(trial, [(title_of(trial.settings), values.tolist())], 66, summary)
    if job.is_running:
        text.mark_unfinished()


def explanation(trial: Trial) -> None:
    """The shortcuts are left to the Accuracy page."""
    text.caption(score_meaning(trial))
    fit_notes(trial, [])


def last_move_stat(trial: Trial) -> None:
    """No slider moves the accuracy of Jury alone, so it is set beside Jury on the features that they do change."""
    if not method_of(trial.settings).has_stages:
        difference_stat(FEATURES_ADD, trial.with_stages, trial, progress.cross_validation(trial).total, name="change")
        return
    before = _before_last_move(trial)
    if before is None:
        text.stat("Change from your last move", "–", "move a slider to see its effect on the same rows", name="change")
        return
    label = f"Change from {text.first_few(differences(before.settings, trial.settings), 2)}"
    difference_stat(label, trial, before, progress.cross_validation(trial).total, name="change")


def _before_last_move(trial: Trial) -> Trial | None:
    """Settings that were passed through before their score was in don't count."""
    move = session().last_move
    if move is None or move.splits != trial.splits_key:
        move = LastMove(trial.splits_key, trial.settings)
    elif move.after != trial.settings:
        left = Trial(trial.source, move.after)
        is_skipped = move.before not in (None, trial.settings) and not left.has_fold(len(left.folds) - 1)
        move = LastMove(trial.splits_key, trial.settings, move.before if is_skipped else move.after)
    session().last_move = move
    return None if move.before is None else Trial(trial.source, move.before)


def difference_stat(label: str, trial: Trial, other: Trial, n_splits: int, name: str = "difference") -> None:
    """`trial` minus `other` on their first `n_splits` splits. Where those are all the folds, they are repeated."""
    plans = [Plan([Run(Study.COMPARE, "", "", side.settings)], side.source) for side in (trial, other)]
    is_repeated = trial.splitting is Splitting.FOLDS and n_splits == len(trial.folds)
    steps = plan_fits(plans, usual_repeats(plans, _REPEAT_SECONDS) if is_repeated else n_splits / len(trial.folds))

    def pairs() -> Iterator[list[float]]:
        for pair in zip(steps[::2], steps[1::2], strict=True):
            yield [run_task(step.task).measured.metrics.value_of(trial.score_name) for step in pair]

    job = progress.start(name, (trial.key, other.key, trial.splits_key, n_splits), pairs, len(steps) // 2)
    scores = pd.DataFrame(job.results[:], columns=["ours", "theirs"], dtype=float)
    difference = paired(scores["ours"], scores["theirs"], trial.splitting, len(trial.folds))
    is_shown = job.is_complete or difference.finding is not Finding.UNTESTED
    if job.is_complete:
        detail = describe_difference(difference)
    else:
        detail = f"± 95% interval, so far from {len(scores)} of {job.total} {split_noun(trial.splitting)}"
    text.stat(
        label, text.points(difference) if is_shown else "…", detail, name=name, is_provisional=not job.is_complete
    )


def split_strip(
    trial: Trial, rows: Sequence[tuple[str, list[float]]], height: int, sentence: str = "", name: str = "folds"
) -> None:
    """Each title's score on every fold or draw."""
    noun, metric = split_noun(trial.splitting, 1), METRICS[trial.score_name].title
    reading = f"Each dot is one {noun}, and the bar is their mean. {sentence}"
    chart(fold_strip(rows, metric if height > 100 else "", noun), name, reading, height)


def score_meaning(trial: Trial) -> str:
    if trial.score_name == "covering":
        return (
            "Without true labels, the covering rate counts the held-out "
            "predictions that fall inside their candidate set."
        )
    if trial.splitting is Splitting.DRAWS:
        n_train, n_test = map(len, trial.folds[0])
        return (
            f"A draw trains on {n_train:,} random rows, and is tested on the other {n_test:,}. The maps show the first."
        )
    return "Held-out rows are unseen: scaling, graph and prototypes are fitted without them."


def fit_notes(trial: Trial, notes: Sequence[str]) -> None:
    """Say how the fit departed from the paper's method, and what makes it costly."""
    if trial.settings.tau_low == 0 and trial.settings.has_papers_cuts:
        text.notice(
            "τl = 0 makes every non-candidate uncertain, which multiplies the prototypes and the time of a fit.",
            "warning",
        )
    if notes:
        text.details("Shortcuts that keep this fit quick", list(dict.fromkeys(notes)))

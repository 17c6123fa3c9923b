"""Cross-validation in the background, for a panel that shows the fits so far. Every held-out score comes this way."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd

from ucl._runtime.environment import is_cached
from ucl._runtime.jobs import Job
from ucl._runtime.lazy import lazy
from ucl.datasets.record import content_key
from ucl.experiments.results.records import to_table
from ucl.experiments.results.summaries import failures
from ucl.experiments.results.wording import describe_design
from ucl.experiments.setup.costs import describe_seconds
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies import cross_validation
from ucl.experiments.studies.cross_validation import Fit, PlannedFit
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.trial import Trial
from ucl.panels import progress
from ucl.panels.progress import SoFar
from ucl.panels.values import Button, Caption, Line, Notice, Value
from ucl.panels.view import View

_UNASKED_SECONDS = 36
"""What a study may spend on repeats that nobody asked for."""


def signature_of(plans: Sequence[Plan]) -> Hashable:
    return tuple((tuple(runs), content_key(source)) for runs, source in plans)


def follow_fits(view: View, name: str, plans: Sequence[Plan], repeats: float = 1) -> SoFar[Fit]:
    """Cross-validate the plans. A fraction of a repeat runs that share of the folds or draws."""
    signature = (signature_of(plans), repeats)
    if running := view.host.jobs.find(name, signature):
        return progress.follow(view, running)
    fits = cross_validation.plan_fits(plans, repeats)
    job = Job(name, signature, cross_validation.cross_validate(fits), len(fits))
    return progress.follow(view, job, is_instant=all(map(_is_cached, fits)))


def _is_cached(planned: PlannedFit) -> bool:
    task = planned.task
    return is_cached(Trial(task.source, task.run.settings).fold_key(task.fold, task.run.timed))


def predictions(fits: Sequence[Fit], settings: Settings) -> list[FoldResult]:
    """Return one run's held-out predictions, from the cache. Draws test the same rows, so only the first counts."""
    tasks = [planned.task for planned, record in fits if not (planned.plan or planned.repeat or record.measured.error)]
    wanted = [task for task in tasks if task.run.settings == settings]
    if wanted and wanted[0].splitting is Splitting.DRAWS:
        wanted = wanted[:1]
    return [Trial(task.source, settings).fold(task.fold, task.run.timed) for task in wanted]


@dataclass(eq=False)
class StudySoFar:
    done: list[Fit]
    is_final: bool
    status: Value = None
    """Its progress, its request to start, or its offer of more repeats; and any failures."""

    @lazy
    def fits(self) -> pd.DataFrame:
        """A row for each fit. The column `plan` has the position of its plan."""
        return to_table(fit.record for fit in self.done).assign(plan=[fit.planned.plan for fit in self.done])

    def verdict(self, sentence: str) -> Notice:
        return verdict(sentence, self.is_final)


def verdict(sentence: str, is_final: bool) -> Notice:
    return Notice(sentence if is_final else f"Unfinished. {sentence}", "verdict")


def run_study(view: View, name: str, plans: Sequence[Plan], is_approved: bool = False) -> StudySoFar:
    """Run the plans with as many repeats as are cheap or were asked for. A costly study waits for a click."""
    signature, seconds = signature_of(plans), sum(map(cross_validation.seconds_for, plans))
    usual = cross_validation.usual_repeats(plans, _UNASKED_SECONDS)
    if not is_approved and (request := progress.request_if_costly(view, name, signature, usual * seconds)):
        return StudySoFar([], False, request)
    asked_for, wanted = view.choices.repeats.get(name, (None, 0))
    repeats = wanted if asked_for == signature else usual
    so_far = follow_fits(view, name, plans, repeats)
    if not so_far.is_complete:
        label = f"{len(so_far.results):,} of {so_far.job.total:,} fits; the intervals narrow as more come in"
        study = StudySoFar(_whole_rounds(so_far.results, sum(len(plan.runs) for plan in plans)), False)
        return _with_status(view, name, study, progress.status(view, so_far, label=label))
    study = StudySoFar(so_far.results, True)
    more = Button(
        f"More repeats ({describe_seconds(seconds)})",
        {"repeats": {**view.choices.repeats, name: (signature, math.floor(repeats) + 1)}},
    )
    offer = more if cross_validation.can_be_repeated(plans) else None
    return _with_status(view, name, study, Line([Caption(describe_design(study.fits)), offer]) if study.done else None)


def _with_status(view: View, name: str, study: StudySoFar, status: Value) -> StudySoFar:
    study.status = [status, progress.failure(view, name, *failures(study.fits))]
    return study


def _whole_rounds(done: list[Fit], n_runs: int) -> list[Fit]:
    """Drop the newest split until all runs have it, since runs are compared on the same splits. The first is kept."""
    splits = [(fit.planned.repeat, fit.planned.fold) for fit in done]
    n_newest = splits.count(splits[-1]) if splits else 0
    return done if n_newest in (n_runs, len(done)) else done[:-n_newest]

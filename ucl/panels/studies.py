"""Cross-validation in the background, for a panel that shows the fits so far. Every held-out score comes this way."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd

from ucl._runtime.environment import is_cached
from ucl._runtime.jobs import Job
from ucl._runtime.lazy import lazy
from ucl.datasets.record import content_key
from ucl.experiments.results.pairing import SplitScores
from ucl.experiments.results.provenance import provenance
from ucl.experiments.results.records import to_table
from ucl.experiments.results.significance import Difference
from ucl.experiments.results.summaries import failures, titles_of
from ucl.experiments.results.wording import describe_design
from ucl.experiments.setup.costs import COSTLY_SECONDS, describe_seconds
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies import cross_validation
from ucl.experiments.studies.cross_validation import Fit, PlannedFit
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.trial import Trial
from ucl.panels import progress, sources
from ucl.panels.choices import Changes
from ucl.panels.progress import SoFar
from ucl.panels.values import Button, Caption, Captioned, Line, Notice, Value
from ucl.panels.view import View

MOST_REPEATS = 20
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
    tasks = [planned.task for planned, record in fits if not (planned.repeat or record.measured.error)]
    wanted = list({task.fold: task for task in tasks if task.run.settings == settings}.values())
    if wanted and wanted[0].splitting is Splitting.DRAWS:
        wanted = wanted[:1]
    return [Trial(task.source, settings).fold(task.fold, task.run.timed) for task in wanted]


def table_of(done: Sequence[Fit]) -> pd.DataFrame:
    """Return a row for each fit. The column `plan` has the position of its plan."""
    return to_table(fit.record for fit in done).assign(plan=[fit.planned.plan for fit in done])


def lead_of_first(done: Sequence[Fit], metric: str) -> Difference:
    """Test the first plan's one run against the second's."""
    fits = table_of(done)
    return SplitScores(fits.assign(variant=fits["plan"]), metric).difference(0, 1) if done else Difference(math.nan)


@dataclass(eq=False)
class StudySoFar:
    done: list[Fit]
    is_final: bool
    repeats: int
    status: Value = None
    """Its progress, its request to start, or its offer of more repeats; and any failures."""

    @lazy
    def fits(self) -> pd.DataFrame:
        return table_of(self.done)

    def of_plan(self, position: int) -> "StudySoFar":
        done = [fit for fit in self.done if fit.planned.plan == position]
        return StudySoFar(done, self.is_final, self.repeats, self.status)

    def verdict(self, sentence: str) -> Notice:
        return verdict(sentence, self.is_final)

    def captioned(self, view: View, value: Value) -> Value:
        return captioned(view, self.fits, self.is_final, value)


def verdict(sentence: str, is_final: bool) -> Notice:
    return Notice(sentence if is_final else f"Unfinished. {sentence}", "verdict")


def captioned(view: View, fits: pd.DataFrame, is_final: bool, value: Value) -> Value:
    """Give the value's files a caption that says what these fits on the visitor's data are."""
    if fits.empty:
        return value
    titles = titles_of(fits, "dataset") | {view.settings.dataset: sources.dataset_title(view.choices)}
    names = ", ".join(titles[name] for name in fits["dataset"].unique())
    return Captioned(provenance(fits, names, is_final), [value])


def run_study(
    view: View, page: str, name: str, plans: Sequence[Plan], is_approved: bool = False, paced_by: Sequence[Plan] = ()
) -> StudySoFar:
    """Run the plans with as many repeats as the page's address asks for, or else as are cheap.

    Studies that must agree with each other are `paced_by` the same plans. A costly study waits for a click.
    """
    choice, seconds = f"{page}_repeats", sum(map(cross_validation.seconds_for, plans))
    usual = cross_validation.usual_repeats(paced_by or plans, _UNASKED_SECONDS)
    can_be_repeated = cross_validation.can_be_repeated(plans)
    repeats = (view.choices.value_of(choice) if can_be_repeated else 0) or usual
    fewer = Button("The usual repeats", {choice: 0}, "tertiary") if repeats != usual else None
    wait = repeats * seconds if repeats > usual else 0 if is_approved else cross_validation.seconds_to_a_verdict(plans)
    if wait > COSTLY_SECONDS and (
        request := progress.request(view, name, (signature_of(plans), repeats), repeats * seconds)
    ):
        return StudySoFar([], False, repeats, [request, Line([fewer])])
    so_far = follow_fits(view, name, plans, repeats)

    def repeat_once_more() -> Changes:
        view.host.jobs.approved[name] = (signature_of(plans), repeats + 1)
        return {choice: repeats + 1}

    if so_far.is_complete:
        study, more = (
            StudySoFar(so_far.results, True, repeats),
            Button(f"More repeats ({describe_seconds(seconds)})", repeat_once_more),
        )
        offer = more if can_be_repeated and repeats < MOST_REPEATS else None
        status: Value = Line([Caption(describe_design(study.fits)), offer, fewer]) if study.done else None
    else:
        study = StudySoFar(whole_rounds(so_far.results, sum(len(plan.runs) for plan in plans)), False, repeats)
        label = f"{len(so_far.results):,} of {so_far.job.total:,} fits; the intervals narrow as more come in"
        status = progress.status(view, so_far, label=label)
    study.status = [status, progress.failure(view, name, *failures(study.fits))]
    return study


def whole_rounds(done: list[Fit], n_runs: int) -> list[Fit]:
    """Drop the newest split until all runs have it, since runs are compared on the same splits. The first is kept."""
    splits = [(fit.planned.repeat, fit.planned.fold) for fit in done]
    n_newest = splits.count(splits[-1]) if splits else 0
    return done if n_newest in (n_runs, len(done)) else done[:-n_newest]

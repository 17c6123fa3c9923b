"""A study in the background, for a panel that shows its fits so far. Every held-out score comes this way."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

from ucl._runtime.jobs import Job
from ucl._runtime.lazy import lazy
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import content_key
from ucl.experiments.analyses import finding_of
from ucl.experiments.finding import Finding
from ucl.experiments.results import Fit, Results, failures, in_order, this_release
from ucl.experiments.running import fits_of, seconds_for, tasks_of
from ucl.experiments.study import Study, Variant, is_timed, source_of, trial_of
from ucl.panels import progress, sources
from ucl.panels.choices import Changes
from ucl.panels.panel import View
from ucl.panels.progress import SoFar
from ucl.panels.values import Button, Line, Value
from ucl.trials.costs import COSTLY_SECONDS, describe_seconds
from ucl.trials.live import LiveTrial
from ucl.trials.preparation import is_generated, is_too_large_to_be_live, splitting_of
from ucl.trials.specs import CANDIDATE_SETTINGS, DataSpec, Splitting
from ucl.trials.trial import FoldResult

MOST_REPEATS = 20
_UNASKED_SECONDS = 36
"""What a study may spend on repeats that nobody asked for."""
# Folds that come with the data test the same rows under any seed, so repeating them says little.
_USUAL_REPEATS = {Splitting.DRAWS: 2, Splitting.FOLDS: 3, Splitting.GIVEN_FOLDS: 1}
_FEWEST_DRAWS = 5


def variant_on(view: View, trial: LiveTrial, name: str = "") -> Variant:
    """Return a trial on the view's data as a variant. A setting that can't act on that data is reset."""
    settings, source, is_made = trial.settings, trial.source, is_generated(trial.settings.dataset)
    acts = dict.fromkeys(CANDIDATE_SETTINGS, source.candidates is None) | {"overlap": is_made}
    acts |= {"train_size": bool(source.train_size), "subsample": is_too_large_to_be_live(source)}
    acts["imbalance"] = source.y is not None
    dataset = settings.dataset if settings.dataset in CATALOG else sources.dataset_title(view.choices)
    data = replace(settings.data, dataset=dataset, **{name: getattr(DataSpec, name) for name in acts if not acts[name]})
    return Variant(name or trial.model_spec.title, data, trial.model_spec, source=None if is_made else source)


def signature_of(study: Study) -> Hashable:
    """Return what decides the study's fits. Another reference or measure needs no new job."""
    variants = [
        (each.data, each.model, each.only_split, each.source and content_key(each.source)) for each in study.variants
    ]
    return tuple(variants), study.splits, is_timed(study)


@dataclass(eq=False)
class StudySoFar:
    results: Results
    so_far: SoFar[Fit] | None = None
    """None while the study waits to be started."""
    status: Value = None
    """Its progress, its request to start, or its offer of more repeats; and any failures."""

    @property
    def is_final(self) -> bool:
        return self.so_far is not None and self.so_far.is_complete

    @lazy
    def finding(self) -> Finding | None:
        return finding_of(self.results) if self.results.fits else None

    def predictions(self, position: int) -> list[FoldResult]:
        """Return a variant's held-out predictions under the first seed. Draws test the same rows, so one counts."""
        study = self.results.study
        fits = [
            fit
            for fit in self.results.fits
            if (fit.variant, fit.seed, fit.error) == (position, study.splits.seeds[0], "")
        ]
        trial = trial_of(study.variants[position], study.splits, study.splits.seeds[0])
        return [
            trial.fold(fit.fold, is_timed(study)) for fit in (fits[:1] if trial.splitting is Splitting.DRAWS else fits)
        ]


def waiting(study: Study, request: Value) -> StudySoFar:
    return StudySoFar(Results(study, [], 1, release=this_release()), status=request)


def follow(view: View, name: str, study: Study) -> StudySoFar:
    job, is_instant = view.host.jobs.find(name, signature_of(study)), False
    if job is None:
        tasks = tasks_of(study)
        job = Job(name, signature_of(study), (fit for _, fit in fits_of(tasks)), len(tasks))
        is_instant = all(trial.has_fold(fold, timed) for _, (trial, fold, timed) in tasks)
    so_far = progress.follow(view, job, is_instant)
    results = Results(study, in_order(study, so_far.results), job.total, release=this_release())
    return StudySoFar(results, so_far)


def follow_unless_costly(view: View, name: str, study: Study, what: str, seconds: float | None = None) -> StudySoFar:
    """Run a study that follows from another, with its progress. `seconds` is the time of the fits that are new."""
    seconds = seconds_for(study) if seconds is None else seconds
    if request := progress.request_if_costly(view, name, signature_of(study), seconds, what):
        return waiting(study, request)
    followed = follow(view, name, study)
    assert followed.so_far is not None
    followed.status = [
        progress.status(view, followed.so_far),
        progress.failure(view, name, *failures(followed.results)),
    ]
    return followed


def _splittings(study: Study) -> set[Splitting]:
    return {
        splitting_of(source_of(each, study.splits)) for each in {v.data.dataset: v for v in study.variants}.values()
    }


def _usual_repeats(study: Study) -> int:
    """Return as many repeats as are cheap, and at least one."""
    most = max(map(_USUAL_REPEATS.__getitem__, _splittings(study)))
    return max(min(math.floor(_UNASKED_SECONDS / max(seconds_for(study), 1e-9)), most), 1)


def repeated(study: Study, repeats: int) -> Study:
    first = study.splits.seeds[0]
    return replace(study, splits=replace(study.splits, seeds=tuple(range(first, first + repeats))))


def run_study(view: View, page: str, name: str, once: Study, is_approved: bool = False) -> StudySoFar:
    """Run a study under as many seeds as the page asks for, or else as are cheap. A costly one waits for a click."""
    choice, seconds, usual = f"{page}_repeats", seconds_for(once), _usual_repeats(once)
    can_be_repeated = _splittings(once) != {Splitting.GIVEN_FOLDS}
    repeats = (view.choices.value_of(choice) if can_be_repeated else 0) or usual
    study = repeated(once, repeats)
    fewer = Button("The usual repeats", {choice: 0}, "tertiary") if repeats != usual else None
    to_a_verdict = seconds * (
        min(_FEWEST_DRAWS / once.splits.n_folds, 1) if _splittings(once) == {Splitting.DRAWS} else 1
    )
    wait = repeats * seconds if repeats > usual else 0 if is_approved else to_a_verdict
    if wait > COSTLY_SECONDS and (request := progress.request(view, name, signature_of(study), repeats * seconds)):
        return waiting(study, [request, Line([fewer])])

    def repeat_once_more() -> Changes:
        view.host.jobs.approved[name] = signature_of(repeated(once, repeats + 1))
        return {choice: repeats + 1}

    followed = follow(view, name, study)
    assert followed.so_far is not None
    more = Button(f"More repeats ({describe_seconds(seconds)})", repeat_once_more, "tertiary")
    status = Line([more if can_be_repeated and repeats < MOST_REPEATS else None, fewer])
    followed.status = [
        status if followed.is_final else progress.status(view, followed.so_far),
        progress.failure(view, name, *failures(followed.results)),
    ]
    return followed

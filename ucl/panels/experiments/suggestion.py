"""Tuning without true labels, and how well that works."""

from typing import Any

from ucl._formats.tables import Column, Unit
from ucl._parameters import STAGE_PARAMETERS
from ucl._runtime.jobs import Job
from ucl.experiments.results.pairing import split_noun
from ucl.experiments.results.significance import Difference
from ucl.experiments.setup.costs import estimate_seconds
from ucl.experiments.setup.describing import differences
from ucl.experiments.setup.preparation import usual_settings
from ucl.experiments.studies import suggestion
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import INTERVAL
from ucl.panels import progress, sources, studies
from ucl.panels.downloads import table_to_keep
from ucl.panels.panel import Step, panel
from ucl.panels.phrases import points
from ucl.panels.progress import SoFar
from ucl.panels.values import Button, Caption, Captioned, Line, Notice, Value
from ucl.panels.view import View


def _starting_trial(view: View) -> Trial:
    """The search starts from the defaults, so that moving a slider, or accepting its pick, does not restart it."""
    return Trial(view.source, suggestion.with_defaults(view.blind_trial.with_stages.settings, {}))


def _search_seconds(trial: Trial) -> float:
    return suggestion.SEARCH_FITS * estimate_seconds(trial.settings, trial.data)


def _captioned(view: View, so_far: SoFar[Any], value: Value) -> Value:
    settings = _starting_trial(view).settings
    about = ", ".join([sources.dataset_title(view.choices), *differences(settings, usual_settings(settings.dataset))])
    return Captioned(studies.verdict(f"{about}.", so_far.is_complete).text, [value])


def _gain_column(gains: list[Difference]) -> Column:
    return Column("Gain", [gain.mean for gain in gains], Unit.POINTS, [gain.half_width for gain in gains], INTERVAL)


@panel(reads=Step.STUDY)
def search(view: View) -> Value:
    trial = _starting_trial(view)
    signature = (trial.key, trial.settings)
    if request := progress.request_if_costly(view, "suggest", signature, _search_seconds(trial), "The search"):
        return request
    options = suggestion.search(trial.data, trial.settings)
    so_far = progress.follow(view, Job("suggest", signature, options, suggestion.SEARCH_STEPS, outlives_moves=True))
    # The combination of the convincing moves may be one that was already tried alone.
    distinct = {frozenset(option.changes.items()): option for option in so_far.results}
    ranked = sorted(distinct.values(), key=lambda option: -option.gain.mean)
    table = [
        Column("Setting", [suggestion.describe_changes(option.changes) for option in ranked]),
        Column(METRICS["covering"].title, [option.covering for option in ranked], Unit.SHARE),
        _gain_column([option.gain for option in ranked]),
    ]
    if not so_far.is_complete:
        return [progress.status(view, so_far, "settings"), _captioned(view, so_far, table_to_keep(table, "suggestion"))]
    best = suggestion.best(so_far.results)
    marked = [option.changes for option in ranked].index(best.changes)
    return [_offer(view, best), _captioned(view, so_far, table_to_keep(table, "suggestion", marked))]


def _offer(view: View, best: suggestion.ScoredChanges) -> Line:
    sentence = "Keep the defaults: nothing beats them by more than its own noise."
    if best.changes:
        sentence = f"Suggested: {suggestion.describe_changes(best.changes)}, for {points(best.gain)} of covering."
    accepted = suggestion.with_defaults(view.settings, best.changes)
    # The search started from the defaults, so its pick was measured with every other slider there.
    others = [name for name in STAGE_PARAMETERS if name not in best.changes]
    moved = {
        name: getattr(accepted, name) for name in others if getattr(accepted, name) != getattr(view.settings, name)
    }
    notices = (f"The suggestion also returned these to their defaults: {suggestion.describe_changes(moved)}.",)
    if moved:
        sentence += (
            f" Accepting also returns your other sliders to their defaults: {suggestion.describe_changes(moved)}."
        )
    changes = {"settings": accepted, "notices": notices if moved else ()}
    accept = Button("Accept", changes, "primary", is_disabled=accepted == view.settings)
    return Line([Notice(sentence, "verdict"), accept])


@panel(reads=Step.STUDY)
def nested_check(view: View) -> Value:
    if not view.has_truth:
        return Notice("The check needs true labels, so it can't run on this data.")
    trial = _starting_trial(view)
    signature, n_splits = (trial.key, trial.settings), len(trial.folds)
    if request := progress.request(view, "nested", signature, n_splits * _search_seconds(trial), "The check"):
        return request
    job = Job("nested", signature, suggestion.nested_check(trial), n_splits, outlives_moves=True)
    so_far = progress.follow(view, job)
    status = progress.status(view, so_far, split_noun(trial.splitting))
    if not so_far.results:
        return status
    rows = suggestion.nested_summary(so_far.results, trial)
    table = [
        Column("Setting", [row.title for row in rows]),
        Column(METRICS["accuracy"].title, [row.accuracy for row in rows], Unit.SHARE),
        _gain_column([row.gain for row in rows]),
    ]
    caveat = Caption("Hindsight picks among the single moves by the test rows' true labels, so it flatters.")
    return [status, _captioned(view, so_far, table_to_keep(table, "nested-check")), caveat]

"""The panels of held-out scores and of their differences, which sharpen as their folds or draws finish."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from ucl._formats.words import counted, enumerated
from ucl._parameters import AUTO
from ucl._runtime.lazy import lazy
from ucl.experiments import designs
from ucl.experiments.finding import size_of
from ucl.experiments.results import Fit
from ucl.experiments.significance import Verdict
from ucl.experiments.study import Study
from ucl.figures.findings import fold_strip
from ucl.panels import fairness, findings, progress, studies, why
from ucl.panels.panel import FOCUS, Step, View, panel
from ucl.panels.phrases import percent, points
from ucl.panels.pipeline import changes
from ucl.panels.pipeline.prototypes import fit_notes
from ucl.panels.progress import SoFar
from ucl.panels.values import Button, Caption, Chart, Line, Row, Stat, Value
from ucl.trials.live import LiveTrial
from ucl.trials.metrics import METRICS
from ucl.trials.settings import method_of, plain_counterpart, split_noun, title_of
from ucl.trials.specs import Splitting
from ucl.trials.trial import FoldResult

LEAD = "difference"
"""The job that sets the classifier on UCL's features against the same on the plain ones."""
MOVE = "change"
"""The job that sets the present settings against the baseline."""
_FEWEST_TESTED_ROWS = 100
_FEATURES_ADD = "What UCL's features add"
_JOB, _OF_FEATURES = "ladder", "why-features"


@dataclass
class HeldOut:
    """One trial's cross-validation so far."""

    trial: LiveTrial
    so_far: SoFar[Fit]
    request: Value
    """While the other splits wait for approval, only the first is run."""

    @lazy
    def error(self) -> str:
        return next((fit.error for fit in self.so_far.results if fit.error), "")

    @lazy
    def scores(self) -> pd.Series:
        """The first split's score may be known from the maps' fit before the job reports it."""
        measured = [fit.metrics for fit in self.so_far.results]
        measured = measured or [fold.metrics for fold in self.predictions]
        return pd.Series([each.value_of(self.trial.score_name) for each in measured], dtype=float)

    @lazy
    def predictions(self) -> list[FoldResult]:
        fits = self.so_far.results[: 1 if self.trial.splitting is Splitting.DRAWS else None]
        done = [self.trial.fold(fit.fold) for fit in fits if not fit.error]
        return done or ([self.trial.fold(0)] if self.trial.has_fold(0) else [])

    @property
    def n_splits(self) -> int:
        return self.so_far.job.total


def cross_validate(view: View, trial: LiveTrial, name: str = "cross-validation") -> HeldOut:
    n_splits, request = len(trial.folds), None
    if n_splits > 1:
        what = f"Testing {title_of(trial.settings)} on every {split_noun(trial.splitting, 1)}"
        signature = (trial.key, trial.splits_key)
        request = progress.request_if_costly(view, f"all of {name}", signature, n_splits * trial.seconds, what)
    study = Study([studies.variant_on(view, trial)], splits=replace(trial.splits, limit=1 if request else None))
    so_far = studies.follow(view, name, study).so_far
    assert so_far is not None
    return HeldOut(trial, so_far, request)


def own_scores(view: View) -> HeldOut:
    """Cross-validate the visitor's settings. The first split is waited for, so that there is something to show."""
    view.trial.fold(0)
    return cross_validate(view, view.trial)


def with_and_without_features(trial: LiveTrial) -> tuple[LiveTrial, LiveTrial]:
    """Return the trials of a classifier on UCL's features, and on the plain ones. One of the two is `trial`."""
    if method_of(trial.settings).has_stages:
        return trial, LiveTrial(trial.source, plain_counterpart(trial.settings))
    return trial.with_stages, trial


def counterpart_of(trial: LiveTrial) -> LiveTrial:
    """Return the trial's classifier on the other kind of features."""
    with_features, plain = with_and_without_features(trial)
    return plain if trial is with_features else with_features


def counterpart_scores(view: View) -> HeldOut:
    return cross_validate(view, counterpart_of(view.trial), "counterpart")


def side_title(trial: LiveTrial) -> str:
    title = title_of(trial.settings)
    return title if method_of(trial.settings).has_stages else f"{title} alone"


def mean_stat(view: View, held_out: HeldOut, title: str = "", name: str = "held-out") -> Value:
    """Show the mean over the splits so far, once they have tested enough rows to mean something."""
    trial, scores, is_complete = held_out.trial, held_out.scores, held_out.so_far.is_complete
    n_tested = sum(len(test) for _, test in trial.folds[: len(scores)])
    value = percent(scores.mean())
    if not is_complete:
        value = value if n_tested >= _FEWEST_TESTED_ROWS else "…"
        detail = progress.queue_note(view, held_out.so_far) or f"so far: {len(scores)} of {held_out.n_splits} tests"
    elif len(scores) == 1:
        detail = f"on {counted(n_tested, 'unseen row')}"
    else:
        detail = f"on unseen rows, averaged over {held_out.n_splits} tests"
    label = ", ".join(filter(None, [METRICS[trial.score_name].title, title]))
    stat = Stat(label, value, detail, name=name, is_provisional=not is_complete)
    return [held_out.request, stat, progress.failure(view, held_out.so_far.job.name, held_out.error)]


def pair_of(view: View, first: LiveTrial, second: LiveTrial, *titles: str) -> Study:
    """Set one trial against another, of which one is the visitor's. Until she agrees, a costly one gets one split.

    The splits are those of the accuracy that stands beside the difference, so that the numbers add up.
    """
    trial, names = view.trial, titles or ("first", "second")
    variants = [studies.variant_on(view, side, name) for side, name in zip((first, second), names, strict=True)]
    study = Study(
        [variants[0], replace(variants[1], group=variants[0].group)], names[1], trial.score_name, trial.splits
    )
    is_of_features = counterpart_of(trial).settings in (first.settings, second.settings)
    if cross_validate(view, trial).request or (is_of_features and counterpart_scores(view).request):
        return replace(study, splits=replace(study.splits, limit=1))
    return study


def of_features(view: View) -> Study:
    sides = with_and_without_features(view.trial)
    return pair_of(view, *sides, *map(side_title, sides))


def difference_stat(view: View, label: str, pair: Study, name: str) -> Stat:
    """Show the lead of a study's first variant over its second."""
    study = studies.follow(view, name, pair)
    row = study.finding.table.iloc[0] if study.finding else None
    n_pairs, n_planned = len(study.results.fits) // 2, study.results.n_planned // 2
    if study.is_final and row is not None:
        detail = f"mean of {counted(n_pairs, 'test')}, {_describe(row)}"
        return Stat(label, points(row["change"], row["interval"]), detail, name=name)
    value = "…" if row is None or row["finding"] == Verdict.UNTESTED else points(row["change"], row["interval"])
    detail = f"± 95% interval, so far from {n_pairs} of {n_planned} tests"
    return Stat(label, value, detail, name=name, is_provisional=True)


def _describe(row: pd.Series) -> str:
    if math.isnan(row["interval"]):
        return "too few for an interval"
    if row["is_clear"]:
        return "± 95% interval: a clear difference"
    if not row["interval"]:
        return "the same score every time"
    return f"± 95% interval. No clear difference; it could have seen {size_of(row['interval'])}"


def split_strip(trial: LiveTrial, scores: dict[str, pd.Series], height: int, sentence: str) -> Chart:
    """Show each title's score on every fold or draw."""
    noun, metric = split_noun(trial.splitting, 1), METRICS[trial.score_name].title
    rows = [(title, values.tolist()) for title, values in scores.items()]
    figure = fold_strip(rows, metric, noun)
    return Chart(figure, f"A dot is one {noun}, and the bar their mean. {sentence}", name="folds", height=height)


def score_meaning(trial: LiveTrial) -> str:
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


@panel(reads=Step.CLASSIFIER)
def headline(view: View) -> Value:
    """During a drag, and on a crowded server, a few test rows stand in for the mean, which waits for a lull."""
    trial, title = view.trial, side_title(view.trial)
    is_worth_it = len(trial.folds[0][1]) >= _FEWEST_TESTED_ROWS and not trial.has_fold(len(trial.folds) - 1)
    if not (is_worth_it and view.watch(view.host.is_hurried)):
        return mean_stat(view, own_scores(view), title)
    view.needs.is_unfinished, glimpse = True, trial.glimpse()
    label, value = f"{METRICS[trial.score_name].title}, {title}", percent(glimpse.metrics.value_of(trial.score_name))
    return Stat(label, value, f"so far: on {len(glimpse.rows)} unseen rows", name="held-out", is_provisional=True)


def of_the_move(view: View, before: View) -> Study:
    """Return the one study from which a move's card, its map and its explanation are all made."""
    titles = [changes.describe_baseline(other, one) for one, other in ((view, before), (before, view))]
    return pair_of(view, view.trial, before.trial, *(titles if len(set(titles)) > 1 else ()))


@panel(reads=Step.STUDY | changes.BASELINE | {"changes"})
def last_move(view: View) -> Value:
    """Show what the last move changed. No slider moves a method without stages, so that is set beside one with them."""
    trial = view.trial
    if not method_of(trial.settings).has_stages:
        return difference_stat(view, _FEATURES_ADD, of_features(view), "change")
    before, is_pinned = changes.baseline_of(view), view.choices.baseline is not None
    release = Button("Unpin the baseline", {"baseline": None}, "tertiary") if is_pinned else None
    if before is None:
        return [Stat("Change", "–", "Move a slider, or click a dot.", name="change"), release and Line([release])]
    label = f"Change from {changes.describe_baseline(view, before)}"
    hide = Button("Hide changes", {"changes": False}, "tertiary") if view.choices.changes else None
    return [
        difference_stat(view, label, of_the_move(view, before), MOVE),
        Line([why.button({"changes": True}), hide, release]),
    ]


@panel(reads=Step.DATA | {"tau_low", "partition"})
def meaning(view: View) -> Value:
    return [Caption(score_meaning(view.chosen_trial)), fit_notes(view, [])]


@panel(reads=Step.STUDY)
def counterpart_mean(view: View) -> Value:
    other = counterpart_scores(view)
    return mean_stat(view, other, side_title(other.trial), "plain")


@panel(reads=Step.STUDY)
def lead(view: View) -> Stat:
    trial = view.trial
    label = f"What {side_title(trial)} adds" if method_of(trial.settings).has_stages else _FEATURES_ADD
    return difference_stat(view, label, of_features(view), LEAD)


@panel(reads=Step.STUDY)
def both_splits(view: View) -> Chart:
    scores = {side_title(side.trial): side.scores for side in (own_scores(view), counterpart_scores(view))}
    spreads = enumerated([f"{100 * each.std():.1f}" for each in scores.values() if each.count() > 1])
    of_spread = f"Their standard deviation is {spreads} points. " if spreads else ""
    return split_strip(view.trial, scores, 120, of_spread + score_meaning(view.trial))


@panel(reads=Step.CLASSIFIER)
def shortcuts(view: View) -> Value:
    return fit_notes(view, view.trial.glimpse().notes)


@panel(reads=Step.CLASSIFIER)
def effective_parameters(view: View) -> Caption:
    """Say how flexible the ridge leaves the classifier. It stands beneath the ridge's slider."""
    if not method_of(view.settings).has_ridge:
        return Caption(f"{title_of(view.settings)} has no ridge.")
    measured = view.trial.glimpse().metrics
    choice = f", at the chosen {measured.fitted_ridge:g}" if view.settings.ridge == AUTO else " in the first fit"
    return Caption(f"{measured.effective_parameters:,.0f} effective parameters{choice}")


@panel(reads=Step.STUDY)
def features_ladder(view: View) -> Value:
    pair = of_features(view)
    ladder = studies.follow_unless_costly(
        view, _JOB, designs.ladder(pair.variants[0], pair.splits), "Explaining the gap"
    )
    if (finding := ladder.finding) is None or not finding.exhibits:
        return ladder.status
    check = fairness.checked(view, _JOB, studies.follow(view, LEAD, pair))
    words = [findings.verdict(finding), fairness.verdict(check), ladder.status]
    return findings.captioned(finding, Row([words, findings.chart(finding.exhibits[0], prefix="ladder-")], [5, 6]))


@panel(reads=Step.STUDY)
def features_by_row(view: View) -> Value:
    return why.section(view, why.of_a_pair(view, of_features(view), _OF_FEATURES), _OF_FEATURES)


@panel(reads=changes.only_for_changes(Step.STUDY | FOCUS))
def what_changed(view: View) -> Value:
    if (before := changes.baseline_on_show(view)) is None:
        return None
    return [why.section(view, why.of_a_pair(view, of_the_move(view, before))), changes.moved_rows(view, before)]

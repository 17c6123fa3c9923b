"""Why UCL's features score otherwise than the plain ones, and why the last move changed the score."""

from ucl._formats.tables import Column, Unit
from ucl.experiments.results.summaries import failures
from ucl.experiments.studies.cross_validation import seconds_for
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.why import ladder
from ucl.export.reports import change_column, finding_column, mean_column
from ucl.figures import reasons
from ucl.panels import picks, progress, studies, why
from ucl.panels.panel import FOCUS, Step, panel
from ucl.panels.pipeline import changes, scores
from ucl.panels.values import Caption, Chart, Row, Value
from ucl.panels.view import View

_JOB, _OF_FEATURES = "ladder", "why-features"


@panel(reads=Step.STUDY)
def features_ladder(view: View) -> Value:
    whole, plain = scores.with_and_without_features(view.trial)
    runs, repeats = ladder.rungs(whole.settings), scores.repeats_for(view, (whole, plain))
    plans = [Plan(runs, view.source), Plan(ladder.at_own_ridges(runs), view.source)]
    seconds = repeats * sum(map(seconds_for, plans))
    if request := progress.request_if_costly(view, _JOB, studies.signature_of(plans), seconds, "Explaining the gap"):
        return request
    so_far = studies.follow_fits(view, _JOB, plans, repeats)
    done = studies.whole_rounds(so_far.results, sum(len(plan.runs) for plan in plans))
    fits = studies.table_of(done)
    status = [progress.status(view, so_far), progress.failure(view, _JOB, *failures(fits))]
    fixed, own = (fits[fits["plan"] == position] for position in range(2))
    if fixed["variant"].nunique() < len(runs) or failures(fits):
        return status
    table, metric, has_own = ladder.climb(fixed), whole.score_name, own["variant"].nunique() == 2
    sentence = ladder.verdict(table, ladder.gap_of(fixed), ladder.gap_of(own) if has_own else None, whole.settings)
    report = [
        Column("Features", table["title"]),
        mean_column(table, metric),
        change_column(table, metric, "Change from the rung before"),
        finding_column(table),
        Column(METRICS["effective_parameters"].title, table["effective_parameters"], Unit.AMOUNT),
    ]
    figure = reasons.ladder(table, ladder.climb(own)["mean"].tolist() if has_own else [], METRICS[metric].title)
    reading = (
        "One change at a time, from the top. Each step is in points ± its 95% interval; a hollow dot is not clear."
    )
    if table["features"][1] < len(whole.folds[0][0]) - 1:
        reading += f" Here, {table['features'][1]:,.0f} prototypes stand in for all rows."
    chart = Chart(figure, reading, height=90 + 28 * len(table), table=report, on_pick=picks.ignore)
    further = Caption("The gap by class and by row", ("see below ↓", _OF_FEATURES))
    words = [studies.verdict(sentence, so_far.is_complete), further if so_far.is_complete else status]
    return studies.captioned(view, fixed, so_far.is_complete, Row([words, chart], [5, 6]))


@panel(reads=Step.STUDY)
def features_by_row(view: View) -> Value:
    trials = scores.with_and_without_features(view.trial)
    first, second = (why.Side(scores.side_title(trial), trial.settings) for trial in trials)
    return why.section(view, first, second, scores.repeats_for(view, trials), _OF_FEATURES)


@panel(reads=changes.only_for_changes(Step.STUDY | FOCUS))
def what_changed(view: View) -> Value:
    before = changes.baseline_on_show(view)
    if before is None:
        return None
    now, then = [
        why.Side(changes.describe_baseline(other, one), one.trial.settings)
        for one, other in ((view, before), (before, view))
    ]
    explanation = why.section(view, now, then, scores.repeats_for(view, (view.trial, before.trial)))
    return [explanation, changes.moved_rows(view, before)]

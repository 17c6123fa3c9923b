"""Why UCL's features score otherwise than the plain ones, and why the last move changed the score."""

from ucl.experiments import designs
from ucl.panels import fairness, findings, studies, why
from ucl.panels.panel import FOCUS, Step, panel
from ucl.panels.pipeline import changes, scores
from ucl.panels.values import Row, Value
from ucl.panels.view import View

_JOB, _OF_FEATURES = "ladder", "why-features"


@panel(reads=Step.STUDY)
def features_ladder(view: View) -> Value:
    pair = scores.of_features(view)
    ladder = studies.follow_unless_costly(
        view, _JOB, designs.ladder(pair.variants[0], pair.splits), "Explaining the gap"
    )
    if (finding := ladder.finding) is None or not finding.exhibits:
        return ladder.status
    check = fairness.checked(view, _JOB, studies.follow(view, scores.LEAD, pair))
    words = [findings.verdict(finding), fairness.verdict(check), ladder.status]
    return findings.captioned(finding, Row([words, findings.chart(finding.exhibits[0], prefix="ladder-")], [5, 6]))


@panel(reads=Step.STUDY)
def features_by_row(view: View) -> Value:
    return why.section(view, why.of_a_pair(view, scores.of_features(view), _OF_FEATURES), _OF_FEATURES)


@panel(reads=changes.only_for_changes(Step.STUDY | FOCUS))
def what_changed(view: View) -> Value:
    if (before := changes.baseline_on_show(view)) is None:
        return None
    return [why.section(view, why.of_a_pair(view, scores.of_the_move(view, before))), changes.moved_rows(view, before)]

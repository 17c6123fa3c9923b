"""A study in which every side may choose its own ridge, run beside the same study at one ridge for all."""

from collections.abc import Sequence

from ucl._parameters import AUTO
from ucl.experiments.results import summaries
from ucl.experiments.results.wording import own_ridge_verdict
from ucl.experiments.setup.designs import Run, with_own_ridge
from ucl.experiments.studies.tasks import Plan
from ucl.panels import studies
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Notice, Value
from ucl.panels.view import View


def run(view: View, page: str, runs: Sequence[Run], is_approved: bool = False) -> tuple[StudySoFar, StudySoFar | None]:
    """Return the study that the page shows; and if its switch is on, that at one ridge, on the same splits."""
    fixed = [Plan(runs, view.source)]
    if not view.choices.value_of(f"{page}_own_ridge") or view.settings.ridge == AUTO:
        return studies.run_study(view, page, page, fixed, is_approved), None
    plans = [Plan(list(map(with_own_ridge, runs)), view.source), *fixed]
    both = studies.run_study(view, page, page, plans, is_approved, paced_by=fixed)
    return both.of_plan(0), both.of_plan(1)


def notice(view: View, own: StudySoFar, fixed: StudySoFar | None, reference: str) -> Value:
    if fixed is None or not (own.done and fixed.done):
        return None
    at_one, at_own = (summaries.against(study.fits, reference) for study in (fixed, own))
    sentence = own_ridge_verdict(at_one, at_own, view.settings.ridge)
    return Notice(sentence) if sentence else None

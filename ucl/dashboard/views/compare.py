"""The Compare page's sections: choosing the methods, and their scores side by side."""

import pandas as pd
import streamlit as st

from ucl._parameters import PREPROCESSING
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.views import decisions, differences, method_families, result_files, studies
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.paper.published import CITATION
from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import comparison_conditions
from ucl.experiments.results.pairing import score_column, unfinished_warning
from ucl.experiments.results.wording import describe_design, ranking_verdict
from ucl.experiments.setup.costs import COSTLY_SECONDS, describe_seconds
from ucl.experiments.setup.methods import CLASSIFIER
from ucl.experiments.studies.cross_validation import seconds_for
from ucl.experiments.studies.designs import Run, comparison
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import comparison_table
from ucl.figures.experiments import method_scores

_SET_UP = "As in the paper, only UCL gets rows of unit length, and the others are standardized. That favours UCL."
_TUNING = "Chooses each method's main arguments within every fold or draw, by the covering rate, without true labels."


def show_live(context: PageContext) -> None:
    trial = context.trial
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        papers_setup = controls.toggle("The paper's set-up", controls.selector("compare_papers_setup"), help=_SET_UP)
        is_tuned = controls.toggle("Tune each method", controls.selector("compare_tuned"), help=_TUNING)
    settings, chosen = trial.settings.with_changes(classifier=CLASSIFIER.default), method_families.choose()
    runs = [
        *comparison(settings, [*chosen[:1], *user_code().strategies], papers_setup, tune=is_tuned),
        *comparison(settings, user_code().methods, papers_setup),  # they have no usual values to try
        *comparison(settings, chosen[1:], papers_setup, tune=is_tuned),
    ]
    runs = _without_unwanted(list({run.variant: run for run in runs}.values()), trial)
    if runs:
        study = studies.stream("compare", [Plan(runs, trial.source)], ask=False)
        reference = _choose_reference({run.variant: run.title for run in runs})
        if reference in set(study.fits["variant"]):
            _show_scores(study.fits, reference, study.is_final)
        steps = PREPROCESSING.options[trial.preprocessing].lower()
        text.caption(
            _SET_UP if papers_setup else f"Every method gets the same rows and the same preprocessing ({steps})."
        )
        failed = set(study.fits.loc[study.fits["error"] != "", "variant"])
        working = [run for run in runs if run.variant not in failed]
        decisions.show(context, {run.title: Trial(trial.source, run.settings) for run in working})
    else:
        text.notice("Choose a method above.")
    method_families.explain()


def _without_unwanted(runs: list[Run], trial: Trial) -> list[Run]:
    costs = [(run, seconds_for(Plan([run], trial.source))) for run in runs]
    costly = {run.variant: f"{run.title} ({describe_seconds(cost)})" for run, cost in costs if cost > COSTLY_SECONDS}
    if not costly:
        return runs
    label, binding = "These are too costly here to start unasked", controls.selector("compare_costly")
    wanted = controls.several(label, costly, binding, placeholder=", ".join(costly.values()))
    return [run for run in runs if run.variant not in costly or run.variant in wanted]


def _choose_reference(titles: dict[str, str]) -> str:
    return controls.select("Measure changes from", titles, controls.selector("compare_reference"), width=300)


def show_file(fits: pd.DataFrame) -> None:
    reference = _choose_reference(summaries.titles_of(fits, "variant"))
    part = result_files.choose_or_summarize(comparison_conditions(fits), "compare", reference)
    if part is not None:
        variants = part["variant"].tolist()
        _show_scores(part, reference if reference in variants else variants[0], not unfinished_warning(part))
        text.caption(describe_design(part))


def _show_scores(fits: pd.DataFrame, reference: str, is_final: bool) -> None:
    table, metric = summaries.against(fits, reference), score_column(fits)
    title = summaries.titles_of(fits, "variant")[reference]
    report = comparison_table(table, metric, title)
    if len(table) > 1:
        studies.show_verdict(ranking_verdict(table, title), is_final)
    left, right = st.columns(2, gap="medium")
    with left:
        differences.show_dots(table, metric, title, report)
    with right:
        reading = "The scores themselves: mean ± standard deviation."
        chart(
            method_scores(table, METRICS[metric].title),
            "methods",
            reading,
            70 + 25 * max(len(table) - 1, 4),
            table=report,
        )
    text.table(report, "comparison")
    text.caption("The paper's t-test takes the scores for independent samples, and does not pair them. It is at 0.05.")
    if table["published"].notna().any():
        text.caption(f"Published: {CITATION}, with its own preprocessing, tuning and draw of candidates.")
    for caveat in summaries.caveats(fits):
        text.notice(caveat, "warning")

"""The Compare page's sections: choosing the methods, and their scores side by side."""

import pandas as pd
import streamlit as st

from ucl._parameters import PREPROCESSING
from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.views import result_files, studies
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.paper.published import CITATION
from ucl.experiments.results import summaries
from ucl.experiments.setup.costs import COSTLY_SECONDS, describe_seconds
from ucl.experiments.setup.methods import CLASSIFIER, METHODS, PAPERS_METHOD, Method
from ucl.experiments.studies.designs import Run, comparison
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import comparison_table
from ucl.figures.experiments import method_scores
from ucl.stages.strategies import PAPERS_STRATEGY, STRATEGIES, Strategy


def choose_runs(trial: Trial) -> Plan:
    """Every method, but for the costly ones that the visitor has not asked for."""
    with st.container(horizontal=True, vertical_alignment="center"):
        papers_setup = controls.toggle("The paper's set-up", controls.selector("compare_papers_setup"))
        if papers_setup:
            text.caption(
                "Only UCL's pipelines get unit rows; the others are standardized. "
                "See how much of the lead that explains."
            )
        else:
            text.caption(
                f"Every method gets the same preprocessing: {PREPROCESSING.options[trial.preprocessing].lower()}."
            )
    methods: list[str | Method | Strategy] = [*METHODS]
    methods[1:1] = [*user_code().strategies, *user_code().methods]  # next to UCL, the reference
    runs = comparison(trial.settings.with_changes(classifier=CLASSIFIER.default), methods, papers_setup)
    return Plan(_without_unwanted(runs, trial), trial.source)


def _without_unwanted(runs: list[Run], trial: Trial) -> list[Run]:
    costs = [(run, studies.seconds_for(Plan([run], trial.source))) for run in runs]
    costly = {run.variant: f"{run.title} ({describe_seconds(cost)})" for run, cost in costs if cost > COSTLY_SECONDS}
    if not costly:
        return runs
    label, binding = "These are too costly here to start unasked", controls.selector("compare_costly")
    wanted = controls.several(label, costly, binding, placeholder=", ".join(costly.values()))
    return [run for run in runs if run.variant not in costly or run.variant in wanted]


def choose_from_file(fits: pd.DataFrame) -> pd.DataFrame:
    """One condition's fits. A method that was run with two preprocessings counts as two."""
    # A user's rule is part of its variant, and so makes no condition of its own.
    fits = fits.assign(
        partition=fits["partition"].where(fits["partition"].isin(list(STRATEGIES)), PAPERS_STRATEGY.name)
    )
    part = result_files.choose_part(fits, "compare", result_files.settings_except("method", "preprocessing"))
    is_mixed = part.groupby("variant")["preprocessing"].transform("nunique") > 1
    suffix = (", " + part["preprocessing"]).where(is_mixed, "")
    return part.assign(variant=part["variant"] + suffix, title=part["title"] + suffix)


def show_scores(fits: pd.DataFrame, is_final: bool = True) -> None:
    titles = summaries.titles_of(fits, "variant")
    reference = PAPERS_METHOD.name if PAPERS_METHOD.name in titles else next(iter(titles))
    table, metric = summaries.against(fits, reference), summaries.score_column(fits)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        figure = method_scores(table, METRICS[metric].title)
        chart(figure, "methods", "Mean ± deviation over the folds.", 90 + 28 * len(table))
    with right:
        text.table(comparison_table(table, metric, titles[reference]), "comparison")
    studies.show_verdict(summaries.comparison_verdict(table, titles[reference]), is_final)
    text.caption(
        "The paper's test takes folds for independent samples. The corrected one (Nadeau and Bengio) "
        "pairs them, and allows for their shared training rows. Both are at 0.05."
    )
    if table["published"].any():
        text.caption(f"Published: {CITATION}, with its own preprocessing, tuning and draw of candidates.")
    for caveat in summaries.caveats(fits):
        text.notice(caveat, "warning")

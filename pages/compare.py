"""All methods on the same folds."""

import pandas as pd
import streamlit as st

from ucl._parameters import PREPROCESSING
from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import studies
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.paper.published import CITATION
from ucl.experiments.results import summaries
from ucl.experiments.setup.methods import COSTLY_SECONDS, METHODS, describe_seconds
from ucl.experiments.studies.designs import comparison
from ucl.experiments.trials.metrics import METRICS
from ucl.export.reports import comparison_table
from ucl.figures.experiments import method_scores


def draw(cells: pd.DataFrame, is_final: bool = True) -> None:
    reference = "UCL" if (cells["variant"] == "UCL").any() else cells["variant"].iloc[0]
    table, metric = summaries.against(cells, reference), summaries.score_column(cells)
    if metric != "accuracy":
        table["published"] = ""
    left, right = st.columns([2, 3], gap="medium")
    with left:
        chart(
            method_scores(table, METRICS[metric].title),
            "methods",
            "Mean ± deviation over the folds.",
            90 + 28 * len(table),
        )
    with right:
        text.table(comparison_table(table, metric, reference), "comparison")
    counts = [summaries.tally(table[test]) for test in ("t_test", "corrected")]
    verdict = (
        f"{reference}'s wins/ties/losses against the other methods, over {table['folds'].max()} folds: "
        f"{counts[0]} by the paper's t-test, {counts[1]} by the corrected paired test."
    )
    text.notice(verdict if is_final else "The verdict follows when all folds are in.", "verdict")
    text.caption(
        "The paper's test takes folds for independent samples. The corrected one (Nadeau and Bengio) "
        "pairs them, and allows for their shared training rows. Both are at 0.05."
    )
    if table["published"].any():
        text.caption(f"Published: {CITATION}, with its own preprocessing, tuning and draw of candidates.")
    for caveat in summaries.caveats(cells):
        text.notice(caveat, "warning")


opened = studies.opened_cells("compare", "co-occurrence")
if opened is not None:
    fixed = studies.settings_except("method", "preprocessing")
    part = studies.choose_part(opened, "file-compare", fixed)
    is_mixed = part.groupby("variant")["preprocessing"].transform("nunique") > 1
    draw(part.assign(variant=part["variant"].mask(is_mixed, part["variant"] + ", " + part["preprocessing"])))
else:
    trial = current().trial
    settings = trial.settings.with_changes(classifier="sure")
    with st.container(horizontal=True, vertical_alignment="center"):
        papers_setup = controls.toggle("The paper's set-up", controls.remembered("compare-setup", False))
        same = f"Every method gets the same preprocessing: {PREPROCESSING.options[trial.preprocessing].lower()}."
        text.caption(
            "Only UCL's pipelines get unit rows; the others are standardized. See how much of the lead that explains."
            if papers_setup
            else same
        )
    runs = comparison(settings, METHODS, papers_setup)
    costs = {run.variant: studies.seconds_for([run], trial.source) for run in runs}
    costly = {name: f"{name} ({describe_seconds(cost)})" for name, cost in costs.items() if cost > COSTLY_SECONDS}
    wanted = []
    if costly:
        label = "These are too costly here to start unasked"
        wanted = controls.several(
            label, costly, controls.remembered("compare-costly", []), placeholder=", ".join(costly.values())
        )
    chosen = [run for run in runs if run.variant not in costly or run.variant in wanted]
    cells, outcomes = studies.stream("compare", [(chosen, trial.source)], ask=False)
    if outcomes:
        draw(cells, is_final=len(cells) == len(chosen) * len(trial.folds))
studies.file_opener()

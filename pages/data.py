"""Choosing or uploading data, making its candidates, and what it looks like."""

import numpy as np
import streamlit as st

from ucl._parameters import (
    OVERLAP,
    PREPROCESSING,
    SEED,
    TRAIN_SIZE,
)
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import change, session
from ucl.dashboard.views import ambiguity, pipeline, stored_work, upload
from ucl.dashboard.widgets import controls, sliders, text
from ucl.dashboard.widgets.chart import chart
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import candidates_of, summary
from ucl.experiments.setup.preparation import can_be_drawn, usual_settings
from ucl.figures import charts


def preparation_controls(context: PageContext) -> None:
    trial = context.trial
    controls.preprocessing("data")
    if trial.settings.preprocessing == "auto":
        text.caption(f"Here: {PREPROCESSING.options[trial.preprocessing].lower()}.")
    controls.number(SEED.label, 0, int(SEED.high), controls.field("seed", "data"), help=SEED.explanation)
    if trial.settings.dataset in CATALOG and CATALOG[trial.settings.dataset].generate:
        sliders.slider(OVERLAP, "data")
    if context.is_drawn:
        sliders.slider(TRAIN_SIZE, "data", value=len(trial.data.X))
    elif can_be_drawn(trial.settings.dataset):
        size = usual_settings(trial.settings.dataset).train_size
        st.button("Generate a large test set", on_click=lambda: change(train_size=size))


def show_charts(context: PageContext) -> None:
    names, candidates = context.data.class_names, candidates_of(context.trial.pool)
    height = max(300, pipeline.height_for(names) + 40)
    first, second, third = st.columns([4, 2, 5], gap="medium")
    with first:
        text.heading("Class sizes")
        reading = "How often each class is offered" + (
            ", and how often it is true." if context.data.y is not None else "."
        )
        chart(charts.class_sizes(candidates, context.trial.pool.y, names), "class-sizes", reading, height)
    with second:
        text.heading("Set sizes")
        chart(charts.set_sizes(candidates), "set-sizes", "Rows by their number of candidates.", height)
    with third:
        text.heading("Co-occurrence")
        together = (candidates.T.astype(np.float32) @ candidates).astype(int) * ~np.eye(len(names), dtype=bool)
        reading = "How often two classes share a candidate set. A strong cell is a pair that is hard to tell apart."
        chart(charts.class_matrix(together, names, ("class", "offered with"), "rows"), "co-occurrence", reading, height)


context = session().context
about, making, preparing = st.columns([5, 3, 3], gap="large")
with about:
    if context is not None:
        entry = CATALOG.get(context.trial.settings.dataset)
        text.heading(entry.title if entry else context.data.name)
        text.caption(
            " ".join([f"{summary(context.trial.pool)}.", *([entry.about, *context.data.notes] if entry else [])])
        )
    upload.uploader("data", "Choose a dataset in the sidebar, or upload your own")
    upload.template_button()
if context is not None:
    with making:
        text.heading("Candidates")
        ambiguity.show_controls(context, "data")
    with preparing:
        text.heading("Preparation")
        preparation_controls(context)
with st.container(key="upload-report"):
    upload.show_report()
    stored_work.show()
if context is not None:
    show_charts(context)

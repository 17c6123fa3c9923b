"""LIFT, UCL's ancestor, on multi-label data."""

import numpy as np
import streamlit as st

from ucl._numerics.sampling import sample_rows
from ucl._parameters import (
    LIFT_RATIO,
)
from ucl.dashboard.state.page_context import canvas_for, lay_out
from ucl.dashboard.state.session import session
from ucl.dashboard.views import sources, upload
from ucl.dashboard.widgets import controls, progress, text
from ucl.dashboard.widgets.chart import chart
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import Dataset, content_key, take_rows
from ucl.experiments.setup.preparation import SUBSAMPLE_ROWS, make_folds
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.experiments.trials import multilabel
from ucl.export.reports import multilabel_table
from ucl.figures.maps import prototype_map
from ucl.models.lift import label_prototypes
from ucl.stages.regions import Region

own = session()
seed, n_folds = own.settings.seed, own.settings.n_folds


def show_map(data: Dataset, label: int, ratio: float, is_private: bool) -> None:
    assert data.label_sets is not None
    (X,), marks = multilabel.scale_to_unit_range(data.X), data.label_sets[:, label]
    canvas = canvas_for(data, lay_out(data, X, "unit-range", is_private))
    figure = prototype_map(
        canvas, np.where(marks, Region.POSITIVE, Region.NEGATIVE), label_prototypes(X, marks, ratio, seed), 1
    )
    reading = (
        "Rows with the label (P) and without it (N) are clustered apart. "
        "The distances to these prototypes are the label's features."
    )
    chart(figure, "lift", reading, 430, sample=lambda _: None, lasso=lambda _: None)


def show_metrics(data: Dataset, ratio: float) -> None:
    signature, total = (content_key(data), ratio, seed, n_folds), len(make_folds(data, n_folds, seed))
    if not progress.is_approved("lift", signature, total * multilabel.estimate_seconds(data)):
        return
    job = progress.start("lift", signature, lambda: multilabel.cross_validate_lift(data, ratio, n_folds, seed), total)

    progress.show(job, "folds")
    if job.results:
        text.table(multilabel_table(job.results[:]), "lift")
        text.caption("Mean ± deviation over the folds. Binary relevance is the same linear SVM on the plain features.")


text.paragraph(
    "LIFT gave each label its own features, for data whose rows truly have several labels. "
    "UCL carries that idea over to "
    "candidates, where P and N must first be guessed. The sidebar's sliders are UCL's, and don't apply here."
)
titles = {name: entry.title for name, entry in CATALOG.items() if entry.is_multi_label}
if upload.MULTI_LABEL in own.memory:
    titles[UPLOAD] = own.memory[upload.MULTI_LABEL].name
first, second, third = st.columns(3, gap="medium")
with first:
    name = controls.select(
        "Multi-label data", titles, controls.remembered("lift-dataset"), help="Upload your own on the Data page."
    )
if name != UPLOAD and not sources.is_at_hand(name):
    sources.offer_download(name)
else:
    data = own.memory[upload.MULTI_LABEL] if name == UPLOAD else sources.load(Settings(dataset=name, seed=seed))
    if len(data.X) > 3 * SUBSAMPLE_ROWS:
        text.notice(f"Subsample: you are exploring {SUBSAMPLE_ROWS:,} of {len(data.X):,} rows.")
        data = take_rows(data, sample_rows(len(data.X), SUBSAMPLE_ROWS, seed))
    with second:
        label = controls.select("Label", dict(enumerate(data.class_names)), controls.remembered("lift-label"))
    with third:
        ratio = controls.even_slider(LIFT_RATIO, controls.remembered("lift-ratio", LIFT_RATIO.default))
    left, right = st.columns(2, gap="medium")
    with left:
        show_map(data, label, ratio, is_private=name == UPLOAD)
    with right:
        text.heading("Held-out metrics")
        show_metrics(data, ratio)

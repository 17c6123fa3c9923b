"""Choosing or uploading data, making its candidates, and what it looks like."""

import streamlit as st

from ucl._parameters import OVERLAP, PREPROCESSING, SEED, TRAIN_SIZE
from ucl.dashboard.forms import settings, upload
from ucl.dashboard.widgets import controls, sliders
from ucl.dashboard.widgets.page import changing, choice, read, show, write
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import has_features
from ucl.panels.own_data import dataset
from ucl.panels.values import Caption, Heading
from ucl.trials.preparation import can_be_drawn, usual_settings
from ucl.trials.settings import UPLOAD


def show_preprocessing() -> None:
    controls.preprocessing("data")
    if choice("preprocessing") == "auto":
        write(Caption(f"Here: {PREPROCESSING.options[read(lambda view: view.chosen_trial.preprocessing)].lower()}."))


def show_preparation() -> None:
    name = choice("dataset")
    if read(lambda view: has_features(view.source)):
        show_preprocessing()
    controls.number(SEED.label, 0, int(SEED.high), controls.bind("seed", "data"), help=SEED.explanation)
    if name in CATALOG and CATALOG[name].generate:
        sliders.slider(OVERLAP, "data")
    if own_size := read(lambda view: view.has_draws and view.source.train_size):
        sliders.slider(TRAIN_SIZE, "data", unset=own_size)
    elif can_be_drawn(name):
        st.button("Generate a large test set", on_click=changing(train_size=usual_settings(name).train_size))


upload.show_report()
about, making = st.columns([3, 2], gap="large")
with about:
    show(dataset.about)
    upload.show_input()
with making:
    with st.expander("Candidates", expanded=choice("dataset") != UPLOAD):
        settings.show_candidates("data")
    with st.expander("Preparation"):
        show_preparation()

first, second, third = st.columns([4, 2, 5], gap="medium")
with first:
    write(Heading("Class sizes"))
    show(dataset.class_sizes, height=300)
with second:
    write(Heading("Set sizes"))
    show(dataset.set_sizes, height=300)
with third:
    write(Heading("Co-occurrence"))
    show(dataset.co_occurrence, height=300)
upload.show_stored()

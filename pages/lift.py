"""LIFT, UCL's ancestor, on multi-label data."""

import streamlit as st

from ucl._parameters import LIFT_RATIO
from ucl.dashboard.state.session import session
from ucl.dashboard.views import lift
from ucl.dashboard.widgets import controls, sliders, text
from ucl.experiments.setup.settings import UPLOAD

text.caption(
    "LIFT gives each label features of its own: distances to prototypes of the rows that have the label, and of those "
    "that don't. UCL carries that idea over to candidates, where those two groups must first be guessed."
)
first, second, third = st.columns(3, gap="medium")
with first:
    name = lift.choose_dataset()
data = lift.load(name)
if data is not None:
    with second:
        label = controls.select("Label", dict(enumerate(data.class_names)), controls.selector("lift_label"))
    with third:
        ratio = session().selectors.lift_ratio
        sliders.slider(LIFT_RATIO, "lift", value=ratio)
    left, right = st.columns(2, gap="medium")
    with left:
        lift.show_map(data, label, ratio, is_private=name == UPLOAD)
    with right:
        text.heading("Held-out metrics")
        lift.show_metrics(data, ratio)

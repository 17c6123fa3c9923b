"""LIFT, UCL's ancestor, on multi-label data."""

import streamlit as st

from ucl._parameters import LIFT_RATIO, N_FOLDS, SEED
from ucl.dashboard.forms import downloading
from ucl.dashboard.state import commands
from ucl.dashboard.widgets import controls, sliders
from ucl.dashboard.widgets.page import command, filling, read, show, write
from ucl.panels import lift, sources
from ucl.panels.values import Caption, Details, Heading

ABOUT = (
    "LIFT gives each label features of its own: distances to prototypes of the rows that have the label, and of those "
    "that don't. UCL carries that idea over to candidates, where those two groups must first be guessed."
)

write(Details("What LIFT does", Caption(ABOUT)))
first, second, third = st.columns(3, gap="medium")
with first:
    name = controls.menu(read(lift.dataset_menu), help="Upload your own on the Data page.")
if sources.is_at_hand(name):
    with second:
        controls.menu(read(lift.label_menu))
    with third, st.container(key="page-controls"):
        sliders.slider(LIFT_RATIO, "lift")
    left, right = st.columns(2, gap="medium")
    with left:
        show(lift.lift, height=filling(340))
    with right:
        write(Heading("Held-out metrics"))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for number in (N_FOLDS, SEED):
                binding = controls.bind(number.name, "lift")
                controls.number(number.label, int(number.low), int(number.high), binding, width=130)
            st.button("Reset", type="tertiary", on_click=command(commands.reset))
        show(lift.lift_metrics)
else:
    downloading.offer(name)

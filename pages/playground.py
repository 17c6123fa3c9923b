"""Paint points, and watch two methods learn from them side by side."""

import numpy as np
import pandas as pd
import streamlit as st

from ucl._formats.tables import to_csv
from ucl.dashboard.state.address import DRAWING
from ucl.dashboard.state.session import choose_dataset
from ucl.dashboard.views import playground
from ucl.dashboard.widgets import controls, text
from ucl.datasets.drawing import MOST_POINTS, PRESETS, preset
from ucl.datasets.record import Dataset, candidates_of
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.trials.rounds import STEPPED_METHODS


def as_table(data: Dataset) -> pd.DataFrame:
    names = np.array(data.class_names)
    sets = ["|".join(names[offered]) for offered in candidates_of(data)]
    return pd.DataFrame({"x": data.X[:, 0], "y": data.X[:, 1], "candidates": sets, "label": names[data.y]})


titles = {name: METHODS[name].title for name in STEPPED_METHODS}
with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
    methods = [
        controls.select(label, titles, controls.selector(name), width=150)
        for label, name in (("First method", "playground_left"), ("Second method", "playground_right"))
    ]
    for name, title in PRESETS.items():
        st.button(title, on_click=playground.redraw, args=(preset(name),), help="Start from this drawing.")
data = playground.show(methods)
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Use it on every page", disabled=data is None):
        playground.redraw(playground.current_code())
        choose_dataset(DRAWING)
        st.switch_page("pages/overview.py")
    if data is not None:
        st.download_button(
            "CSV", to_csv(as_table(data)), data.name, on_click="ignore", type="tertiary", icon=":material/download:"
        )
    text.caption(
        f"This page's address holds your drawing: up to {MOST_POINTS} points, in {4 * MOST_POINTS + 1:,} characters."
    )
text.bullets([f"{METHODS[name].title}: {METHODS[name].explanation}" for name in dict.fromkeys(methods)])

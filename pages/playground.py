"""Paint points, and watch two methods learn from them side by side."""

import streamlit as st

from ucl.dashboard.state import commands
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls
from ucl.dashboard.widgets.page import changing, filling, read, show, write
from ucl.datasets.drawing import MOST_POINTS, PRESETS, preset
from ucl.panels import playground
from ucl.panels.choices import DRAWING
from ucl.panels.values import Bullets, Caption
from ucl.trials.methods import METHODS


def show_drawings() -> None:
    with st.container(horizontal=True):
        for name, title in PRESETS.items():
            st.button(title, on_click=changing(drawing=preset(name)), help="Start from this drawing.")
    if st.button("Use it on every page", disabled=read(lambda view: bool(playground.problem_of(view)))):
        view = session().view()
        session().change(drawing=playground.code_of(view), **commands.choose_dataset(view.choices, DRAWING))
        st.switch_page("pages/overview.py")
    limit = f"up to {MOST_POINTS} points, in {4 * MOST_POINTS + 1:,} characters"
    write(Caption(f"This page's address holds your drawing: {limit}."))


with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    with st.popover("Methods"):
        methods = [controls.menu(menu) for menu in read(playground.method_menus)]
        write(Bullets([f"{METHODS[name].title}: {METHODS[name].explanation}" for name in dict.fromkeys(methods)]))
    with st.popover("Drawing"):
        show_drawings()
show(playground.boards, height=480)
show(playground.classified_point, height=filling(380, share=0.83))
show(playground.drawing_file)

"""Methods of every family, on the same rows."""

import streamlit as st

from ucl.dashboard.forms import result_files
from ucl.dashboard.widgets import controls
from ucl.dashboard.widgets.page import command, filling, read, show, write
from ucl.experiments.designs import PAPERS_SETUP
from ucl.panels.experiments import compare
from ucl.trials.methods import FAMILIES

TUNING = "Chooses each method's main arguments within every fold or draw, among their usual values."


def choose_methods() -> None:
    wanted = read(lambda view: compare.wanted_methods(view.choices))
    for family in FAMILIES:
        titles = {method.name: method.title for method in compare.members(family)}
        binding = controls.Binding(f"family-{family.example}", wanted, command(compare.choosing_among, titles))
        controls.pills(family.title, titles, binding, help=family.explanation)
    if own := read(lambda view: {name: each.title for name, each in view.host.user_code.rivals.items()}):
        controls.pills("Yours", own, controls.Binding("family-own", wanted, command(compare.choosing_among, own)))


def show_live() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.popover("Methods"):
            choose_methods()
        with st.popover("Protocol"):
            controls.toggle("The paper's set-up", controls.bind("compare_papers_setup"), help=PAPERS_SETUP)
            controls.toggle("Tune each method", controls.bind("compare_tuned"), help=TUNING)
            if read(lambda view: view.choices.compare_tuned):
                controls.menu(read(compare.select_by_menu))
            controls.menu(read(compare.across_menu))
            controls.menu(read(compare.reference_menu))
        if costly := read(compare.costly_titles):
            label = "These are too costly here to start unasked"
            controls.several(label, costly, controls.bind("compare_costly"), placeholder=", ".join(costly.values()))
    show(compare.methods, height=filling(320))
    with st.expander("What each method does"), st.container(key="explained"):
        write([compare.describe_family(family) for family in FAMILIES])


result_files.show_page(show_live)

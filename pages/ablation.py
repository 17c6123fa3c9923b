"""Does the uncertain region earn its place?"""

import streamlit as st

from ucl._parameters import CLUSTERING
from ucl.dashboard.forms import result_files
from ucl.dashboard.state import address, commands
from ucl.dashboard.widgets import controls
from ucl.dashboard.widgets.page import choice, command, filling, read, show, write
from ucl.datasets.catalog import CATALOG
from ucl.panels.choices import Changes, Choices
from ucl.panels.experiments import ablation, lead_grid
from ucl.panels.values import Caption, Heading, Notice
from ucl.trials.methods import JURY, PAPERS_METHOD
from ucl.trials.settings import CLASSIFIER, method_of


def switch_propagation(choices: Choices, is_on: bool) -> Changes:
    return {"beta": choices.beta_when_on} if is_on else {"beta": 0.0, "beta_when_on": choices.settings.beta}


def show_other_stages() -> None:
    with st.popover("Other stages"):
        if not read(lambda view: view.host.user_code.parts_for(CLUSTERING.name)):  # or the sidebar has it
            controls.choice(CLUSTERING, "ablation")
        if choice("method") == PAPERS_METHOD.name:
            controls.choice(CLASSIFIER, "ablation")
        for switch in read(lambda view: method_of(view.settings).switches):
            controls.switch(switch, "ablation")
        is_on = read(lambda view: view.settings.beta > 0)
        controls.toggle("Propagation", controls.Binding("propagation", is_on, command(switch_propagation)))


def choose_strategies() -> None:
    with st.popover("Strategies"):
        binding = controls.bind("ablation_strategies")
        controls.pills("Strategies", read(ablation.strategy_titles), binding, label_visibility="collapsed")
        about = "Off, the maps show each strategy's prototypes."
        controls.toggle("Mark the rows that change region", controls.bind("ablation_changes"), help=about)


def show_side_by_side() -> None:
    show(ablation.strategies, height=filling(0, at_least=160, share=0.2))
    write(Heading("Where they disagree"))
    controls.menu(read(ablation.rival_menu), width=260)
    show(ablation.disagreements)


def show_leads() -> None:
    if menus := read(lead_grid.menus):
        controls.menus(menus)
    else:
        usual = address.START.dataset
        write(Notice("This needs data whose candidates are made, so that their number and kind can be varied."))
        st.button(f"Use {CATALOG[usual].title}", on_click=command(commands.choose_dataset, usual))
    show(lead_grid.lead_grid)


def show_ideas() -> None:
    show(ablation.switches, JURY, height=filling(300))
    write(Caption("Real candidates show most: try Lost or MSRCv2. For the kernel, try Spirals."))


TITLES = {"maps": "Side by side", "when": "When does it matter?", "jury": "Jury's ideas"}
SECTIONS = {"maps": show_side_by_side, "when": show_leads, "jury": show_ideas}


def show_live() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        section = controls.segments("View", TITLES, controls.bind("ablation_view"), label_visibility="collapsed")
        if section == "maps":
            choose_strategies()
        if section != "jury":
            show_other_stages()
    SECTIONS[section]()


result_files.show_page(show_live)

"""The sidebar's menus of the stages that the person who started the dashboard wrote."""

from collections.abc import Set

import streamlit as st

from ucl._parameters import CLUSTERING
from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.widgets import controls, page
from ucl.trials.user_code import UserPart

_MENUS = {"disambiguator": ("Confidences", {"": "Propagation"}), "clustering": (CLUSTERING.title, CLUSTERING.options)}


def show(reads: Set[str]) -> None:
    if offered := [setting for setting in _MENUS if setting in reads and user_code().parts_for(setting)]:
        with st.container(horizontal=True, gap="xsmall", wrap=False, key="sidebar-stages"):
            for setting in offered:
                _select(setting)


def _select(setting: str) -> None:
    (label, built_in), parts, chosen = _MENUS[setting], user_code().parts_for(setting), page.choice(setting)
    report = page.command(lambda _, name: {setting: parts.get(name, name)})
    binding = controls.Binding(f"sidebar-{setting}", chosen.name if isinstance(chosen, UserPart) else chosen, report)
    controls.select(label, {**built_in, **{name: part.title for name, part in parts.items()}}, binding)

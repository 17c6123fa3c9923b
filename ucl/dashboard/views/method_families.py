"""The built-in methods by family: choosing among them, and what each does."""

from functools import partial

import pandas as pd
import streamlit as st

from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls, text
from ucl.experiments.setup.known_methods import FAMILIES, METHODS, Family, Method


def _members(family: Family) -> list[Method]:
    return [method for method in METHODS.values() if method.family is family]


def _wanted() -> set[str]:
    """A link may name a method only as its reference, or as a costly one to run."""
    selectors = session().selectors
    named = (selectors.compare_reference, *selectors.compare_costly)
    return {*selectors.compare_methods, *(variant.partition("+")[0] for variant in named)}


def choose() -> list[str]:
    wanted = _wanted()
    with st.container(key="families"):
        columns = st.columns([4, 4, 4, 4, 7])
    for column, family in zip(columns, FAMILIES, strict=True):
        titles = {method.name: method.title for method in _members(family)}
        chosen = [name for name in titles if name in wanted]
        with column:
            binding = controls.Binding(f"family-{family.example}", chosen, partial(_replace_within, family))
            controls.pills(family.title, titles, binding, help=family.explanation)
    return [name for name in METHODS if name in wanted]


def _replace_within(family: Family, chosen: list[str]) -> None:
    selectors = session().selectors
    wanted = _wanted() - {method.name for method in _members(family)} | set(chosen)
    selectors.compare_methods = [name for name in METHODS if name in wanted]
    selectors.compare_costly = [variant for variant in selectors.compare_costly if variant.partition("+")[0] in wanted]
    if selectors.compare_reference.partition("+")[0] in METHODS.keys() - wanted:
        selectors.compare_reference = ""


def explain() -> None:
    for family in FAMILIES:
        text.heading(family.title, family.explanation)
        rows = [(method.title, method.explanation, method.reference) for method in _members(family)]
        with st.container(key=f"explained-{family.example}"):
            text.table(pd.DataFrame(rows, columns=["Method", "What it does", "Reference"]))

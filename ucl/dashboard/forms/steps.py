"""The strip that leads through the Pipeline pages."""

import streamlit as st

from ucl.dashboard.widgets import page
from ucl.panels.pipeline import steps


def show(current: str) -> None:
    """Each step is a link that lies over its panel, so the page changes within the visitor's session."""
    with st.container(horizontal=True, wrap=False, key="steps"):
        for number, (address, card) in enumerate(steps.CARDS.items(), start=1):
            with st.container(key=f"step-{address}{'-current' if address == current else ''}"):
                page.show(steps.step, address, name=f"step-{address}", height=48)
                st.page_link(f"pages/{address}.py", label=f"{number} · {card.title}", width="stretch")

"""The neighbour graph, and the kernel that weighs its edges."""

import streamlit as st

from ucl.dashboard.widgets.page import filling, show
from ucl.panels.pipeline import graph

left, right = st.columns([3, 2], gap="medium")
with left:
    show(graph.edges, height=filling(245))
with right:
    show(graph.kernel, height=filling(590, at_least=190))
    show(graph.graph_facts)
    show(graph.neighbours)

"""A class's clusters and their prototypes, and the feature space that they span."""

import streamlit as st

from ucl.dashboard.widgets.page import filling, show, write
from ucl.panels.pipeline import prototypes
from ucl.panels.values import Heading

left, right = st.columns([3, 2], gap="medium")
with left:
    write(Heading("Clusters"))
    show(prototypes.clusters, height=filling(245))
with right:
    show(prototypes.prototype_pictures, height=filling(225))

write(Heading("In this class's own features", "called φ"))
show(prototypes.feature_space, height=filling(400))

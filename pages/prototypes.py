"""Prototypes on the map, and the feature space that they span."""

import pandas as pd
import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import galleries, pipeline, scores
from ucl.dashboard.widgets import live, text
from ucl.figures.style import REGION_MARKS
from ucl.stages.regions import Region

context = current()
stages = context.trial.stages

left, right = st.columns(2, gap="medium")
with left:
    text.heading("In the original space", context.focus_name)
    live.follow("prototypes", lambda context: pipeline.prototypes(context, 420))
with right:
    text.heading("In this class's own features", "called φ")
    live.follow("feature-space", lambda context: pipeline.feature_space(context, 420))

if galleries.can_show(context.data):
    live.follow("prototype-pictures", galleries.show_prototypes, can_wait=True)

rows = [
    {
        "Region": REGION_MARKS[region].title.capitalize(),
        "Rows": len(clusters.rows),
        "Prototypes": len(clusters.centres),
        "Members of each": f"{clusters.sizes.min():,} to {clusters.sizes.max():,}",
        "Weight in φ": f"α = {context.trial.settings.alpha:g}" if region == Region.UNCERTAIN else "1",
    }
    for region, clusters in stages.prototypes.by_class[context.focus].clusters.items()
]
text.table(pd.DataFrame(rows))
text.caption(
    "A prototype is its cluster's mean among the features. "
    "A mean has no place of its own on a UMAP map, so a member stands in."
)
scores.fit_notes(context.trial, stages.notes)

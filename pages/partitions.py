"""One class's regions, and all classes' counts."""

import pandas as pd
import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import pipeline
from ucl.dashboard.widgets import live, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.trials.metrics import purity
from ucl.figures import charts
from ucl.figures.style import REGION_MARKS, regions_to_show

context = current()
stages, names, y = context.trial.stages, context.data.class_names, context.data.y

left, right = st.columns(2, gap="medium")
with left:
    text.heading("Regions on the map", context.focus_name)
    live.follow("partitions", lambda context: pipeline.partitions(context, 360))
with right:
    text.heading("The two cuts" if context.trial.settings.has_papers_cuts else "Regions by confidence")
    live.follow("cuts", lambda context: pipeline.cuts(context, 360))

left, right = st.columns(2, gap="medium")
with left:
    text.heading("All classes")
    figure = charts.region_counts(stages.regions, stages.candidates, names, context.focus)
    chart(
        figure,
        "region-counts",
        "Where each class's candidates ended up. Click a bar to put its class in focus.",
        pipeline.height_for(names),
    )
with right:
    text.heading("Rows per region", "and how many truly belong" if y is not None else "")
    regions = regions_to_show(stages.regions)
    table = pd.DataFrame(
        {"Class": names}
        | {REGION_MARKS[region].title.capitalize(): stages.region_sizes[:, region] for region in regions}
    )
    for region in regions if y is not None else ():
        shares = [text.percent(purity(stages.regions, y, region, label)) for label in range(len(names))]
        table[f"True among {REGION_MARKS[region].title}"] = shares
    text.table(table, "regions", marked=context.focus)
    if y is not None:
        text.caption(
            "In a good partition, nearly all positive rows truly belong to the class, and almost no negative ones."
        )

"""One class's regions, and all classes' counts."""

import pandas as pd
import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import pipeline
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.trials.metrics import purity
from ucl.figures import stages
from ucl.figures.style import REGION_MARKS
from ucl.stages.regions import Region

visit = current()
own, names, y = visit.trial.stages, visit.data.class_names, visit.data.y

left, right = st.columns(2, gap="medium")
with left:
    text.heading("Regions on the map", visit.focus_name)
    pipeline.partitions(visit, 360, is_draggable=True)
with right:
    text.heading("The two cuts")
    if visit.trial.settings.has_papers_cuts:
        pipeline.cuts(visit, 360)
    else:
        text.notice("This link chose a strategy without an uncertain region. Reset brings back the two cuts.")

left, right = st.columns(2, gap="medium")
with left:
    text.heading("All classes")
    figure = stages.region_counts(own.regions, own.candidates, names, visit.focus)
    chart(
        figure,
        "region-counts",
        "Where each class's candidates ended up. Click a bar to put its class in focus.",
        pipeline.height_for(names),
    )
with right:
    text.heading("Rows per region", "and how many truly belong" if y is not None else "")
    regions = (Region.POSITIVE, Region.UNCERTAIN, Region.NEGATIVE)
    table = pd.DataFrame(
        {"Class": names} | {REGION_MARKS[region].letter: own.region_sizes[:, region] for region in regions}
    )
    for region in regions if y is not None else ():
        shares = [text.percent(purity(own.regions, y, region, label)) for label in range(len(names))]
        table[f"True in {REGION_MARKS[region].letter}"] = shares
    text.table(table, "regions", marked=visit.focus)
    if y is not None:
        text.caption("A good partition has a pure P (near 100%), an N near 0%, and the doubt in U.")

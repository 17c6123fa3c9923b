"""Which parameters matter here."""

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import sensitivity, studies
from ucl.dashboard.widgets import controls

VIEWS = {
    "One parameter": sensitivity.show_curves,
    "Two parameters": sensitivity.show_grid,
    "Which ones matter": sensitivity.show_ranking,
}

opened = studies.opened_cells("sweep", "grid", "co-occurrence")
if opened is not None:
    sensitivity.show_file(opened)
else:
    binding = controls.remembered("sensitivity-view", "One parameter")
    view = controls.segments("View", {name: name for name in VIEWS}, binding, label_visibility="collapsed")
    VIEWS[view](current().trial)
studies.file_opener()

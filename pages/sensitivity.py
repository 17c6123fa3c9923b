"""Which parameters matter here."""

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import result_files, sensitivity, suggestion, sweep_files
from ucl.dashboard.widgets import controls

TITLES = {
    "curve": "One parameter",
    "grid": "Two parameters",
    "ranking": "Which ones matter",
    "suggest": "Suggest settings",
}
VIEWS = {
    "curve": sensitivity.show_curve,
    "grid": sensitivity.show_grid,
    "ranking": sensitivity.show_ranking,
    "suggest": suggestion.show,
}

opened = result_files.opened_fits("sensitivity")
if opened is not None:
    sweep_files.show(opened)
else:
    view = controls.segments("View", TITLES, controls.selector("sensitivity_view"), label_visibility="collapsed")
    VIEWS[view](current())
result_files.show_opener()

"""Which parameters matter here."""

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import result_files, sensitivity
from ucl.dashboard.widgets import controls
from ucl.experiments.studies.designs import Study

TITLES = {"curves": "One parameter", "grid": "Two parameters", "ranking": "Which ones matter"}
VIEWS = {"curves": sensitivity.show_curves, "grid": sensitivity.show_grid, "ranking": sensitivity.show_ranking}

opened = result_files.opened_fits(Study.SWEEP, Study.GRID, Study.CO_OCCURRENCE)
if opened is not None:
    sensitivity.show_file(opened)
else:
    view = controls.segments("View", TITLES, controls.selector("sensitivity_view"), label_visibility="collapsed")
    VIEWS[view](current().trial)
result_files.show_opener()

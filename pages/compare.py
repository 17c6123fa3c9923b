"""Methods of every family, on the same rows."""

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import compare, result_files

opened = result_files.opened_fits("compare")
if opened is not None:
    compare.show_file(opened)
else:
    compare.show_live(current())
result_files.show_opener()

"""All methods on the same folds."""

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import compare, result_files, studies
from ucl.experiments.studies.designs import Study

opened = result_files.opened_fits(Study.COMPARE, Study.CO_OCCURRENCE)
if opened is not None:
    compare.show_scores(compare.choose_from_file(opened))
else:
    study = studies.stream("compare", [compare.choose_runs(current().trial)], ask=False)
    if study.outcomes:
        compare.show_scores(study.fits, study.is_final)
result_files.show_opener()

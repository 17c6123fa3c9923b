"""Does the uncertain region earn its place?"""

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import ablation, result_files, studies
from ucl.experiments.studies.designs import Study

opened = result_files.opened_fits(Study.ABLATION)
if opened is not None:
    ablation.show_scores(ablation.choose_from_file(opened))
else:
    context = current()
    ablation.show_switches(context.trial)
    ablation.show_maps(context)
    plan = ablation.plan(context.trial)
    study = studies.stream("ablation", [plan])
    if study.outcomes:
        ablation.show_scores(study.fits, study.is_final)
        ablation.show_disagreements(context, plan, study)
result_files.show_opener()

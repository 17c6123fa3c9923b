"""Which settings matter when all of them vary together. The ranking is refined as its fits arrive."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ucl._parameters import AUTO, RIDGE
from ucl._runtime.environment import offload
from ucl._runtime.jobs import Job
from ucl._runtime.work import Work
from ucl.datasets.record import content_key
from ucl.experiments.conclusions import Conclusion
from ucl.experiments.influence import ranking
from ucl.experiments.influence.ranges import Range, places, spread_tasks, usual_ranges
from ucl.experiments.influence.surrogate import FEWEST_FITS, Influence, influence
from ucl.experiments.setup.axes import used_axes
from ucl.experiments.setup.describing import differences
from ucl.experiments.setup.designs import Run, Study
from ucl.experiments.setup.methods import title_of
from ucl.experiments.setup.preparation import usual_settings
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.tasks import Plan, plan_tasks, run_task
from ucl.experiments.trials.metrics import METRICS
from ucl.panels import conclusions, progress, sources, studies
from ucl.panels.values import Button, Captioned, Line, Notice, TableFiles, Value
from ucl.panels.view import View

_JOB = "influence"
_REFITTED_AT = (32, 64, 96, 128, 192)
"""The numbers of fits after which the surrogate is fitted again."""


def together(view: View, settings: Settings, metric: str) -> Value:
    axes = {name: axis for name, axis in used_axes(settings).items() if name != RIDGE.name or settings.ridge != AUTO}
    ranges, n_fits = usual_ranges(axes), _REFITTED_AT[-1]
    if len(ranges) < 2:
        return Notice("This method has only one parameter, so there is nothing to vary together.")
    signature, seconds = (
        (settings, metric, content_key(view.source)),
        n_fits * view.showing(settings).chosen_trial.seconds,
    )
    if request := progress.request_if_costly(view, _JOB, signature, seconds):
        return request
    plan = Plan([Run(Study.IMPORTANCE, "usual", "", settings)], view.source)
    so_far = progress.follow(view, Job(_JOB, signature, _refining(plan, ranges, metric), n_fits))
    status, found = progress.status(view, so_far), next(filter(None, reversed(so_far.results)), None)
    if found is None:
        return [status, Notice(f"A first ranking follows after {_REFITTED_AT[0]} fits.", "verdict")]
    table = ranking.ranked(found, ranges)
    conclusion = Conclusion(
        table, ranking.verdict(found, ranges), [ranges[name].axis.short_label for name in table.index]
    )
    sentence = studies.verdict(conclusion.sentence, so_far.is_complete)
    view.needs.conclusions.append(replace(conclusion, sentence=sentence.text).record(title_of(settings), settings))
    unusual = differences(settings, usual_settings(settings.dataset))
    about = f"{METRICS[metric].title} on {', '.join([sources.dataset_title(view.choices), *unusual])}. {sentence.text}"
    chart = conclusions.shares_chart(table, conclusion.titles, f"From {found.n_fits} fits over these ranges")
    pair = ranking.strongest_pair(table) if found.can_rank else None
    return Captioned(
        about,
        [sentence, chart, Line([pair and _to_heat_map(pair, ranges), TableFiles(chart.table or [], "shares")]), status],
    )


def _to_heat_map(pair: tuple[str, str], ranges: Mapping[str, Range]) -> Button:
    across, up = (ranges[name].axis.short_label for name in pair)
    changes = {"sensitivity_view": "grid", "sensitivity_x": pair[0], "sensitivity_y": pair[1]}
    return Button(f"{across} and {up} interact most: see their heat map", changes)


def _refining(plan: Plan, ranges: Mapping[str, Range], metric: str) -> Iterator[Influence | None]:
    """Yield once for each fit: a new ranking if one is due, and otherwise None."""
    at, changes = places(len(ranges), _REFITTED_AT[-1], plan.runs[0].settings.seed), []
    for pair in spread_tasks(plan_tasks([plan]), ranges, at):
        moved, usual = (run_task(task).measured for task in pair)
        if error := moved.error or usual.error:
            raise ValueError(error)
        changes.append(moved.metrics.value_of(metric) - usual.metrics.value_of(metric))
        known = np.flatnonzero(np.isfinite(changes))
        is_due = len(changes) in _REFITTED_AT and len(known) >= FEWEST_FITS
        yield offload(Work(influence, at[known], (np.array(changes)[known],), 1, 2**24)) if is_due else None

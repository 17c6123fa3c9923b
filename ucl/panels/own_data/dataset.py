"""The panels that say what is in a dataset, and how far its download or its reading has come."""

from typing import Any

import numpy as np

from ucl._runtime.environment import checkpoint
from ucl._runtime.jobs import Job, State
from ucl.datasets import downloads
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import candidates_of, summary
from ucl.figures import charts
from ucl.figures.style import height_for
from ucl.panels import progress
from ucl.panels.panel import Step, View, panel
from ucl.panels.values import Button, Caption, Chart, Heading, Line, Value
from ucl.trials.settings import UPLOAD


def _height(view: View) -> int:
    return max(300, height_for(view.data.class_names) + 40)


@panel(reads=Step.DATA)
def about(view: View) -> Value:
    """An upload has its own report instead."""
    entry, sizes = CATALOG.get(view.settings.dataset), f"{summary(view.chosen_trial.pool)}."
    if view.settings.dataset == UPLOAD:
        return None
    if entry is None:
        return [Heading(view.data.name), Caption(sizes)]
    return [Heading(entry.title), Caption(" ".join([sizes, entry.about, *view.data.notes]))]


@panel(reads=Step.DATA)
def class_sizes(view: View) -> Chart:
    pool = view.chosen_trial.pool
    reading = "How often each class is offered" + (", and how often it is true." if view.has_truth else ".")
    return Chart(charts.class_sizes(candidates_of(pool), pool.y, pool.class_names), reading, height=_height(view))


@panel(reads=Step.DATA)
def set_sizes(view: View) -> Chart:
    figure = charts.set_sizes(candidates_of(view.chosen_trial.pool))
    return Chart(figure, "Rows by their number of candidates.", height=_height(view))


@panel(reads=Step.DATA)
def co_occurrence(view: View) -> Chart:
    names, candidates = view.data.class_names, candidates_of(view.chosen_trial.pool)
    together = (candidates.T.astype(np.float32) @ candidates).astype(int) * ~np.eye(len(names), dtype=bool)
    reading = "How often two classes share a candidate set. A strong cell is a pair that is hard to tell apart."
    return Chart(charts.class_matrix(together, names, ("class", "offered with"), "rows"), reading, height=_height(view))


@panel(reads=frozenset())
def download(view: View, name: str) -> Value:
    """Offer to download a built-in dataset, and show how far that has come."""
    jobs, remotes = view.host.jobs, CATALOG[name].missing

    def report(received: int, total: int) -> None:
        checkpoint(f"{received / 1e6:.1f} MB received", received / total if total else 0)

    def start() -> None:
        jobs.forget("download")
        files = (downloads.download(remote, report) for remote in remotes)
        jobs.ensure(Job("download", name, files, len(remotes), outlives_moves=True))

    job = view.watch(lambda: jobs.find("download", name))
    if job is None or job.state is State.COMPLETE:
        return Line([Button("Download", start, "primary")]) if remotes else None
    so_far = progress.follow(view, job)
    return progress.status(view, so_far, "files", *progress.stage_of(view, so_far))


@panel(reads=frozenset())
def reading_status(view: View, job: Job[Any]) -> Value:
    if view.watch(lambda: job.is_discarded):
        return None
    stage, share = progress.stage_of(view, so_far := progress.follow(view, job))
    return progress.status(view, so_far, "files", "Reading your file" + (f": {stage}" if stage else ""), share)

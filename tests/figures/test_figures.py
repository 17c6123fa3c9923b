"""Figures are plain dicts, so Plotly's own validation is run on them here."""

import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest

from ucl._parameters import RHO, SIGMA
from ucl.experiments.results import summaries
from ucl.experiments.results.records import to_table
from ucl.experiments.setup import designs
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.tasks import Plan, plan_tasks, run_task
from ucl.experiments.trials.trial import Trial
from ucl.figures import changes, charts, experiments, maps
from ucl.figures.canvas import Canvas, describe_rows
from ucl.figures.serialize import to_json
from ucl.figures.style import class_marker
from ucl.stages import STRATEGIES

NAMES = ("<b>x</b>", "=1+1", "a_b%", 'say "hi"', "%{x}", "3")


@pytest.fixture(scope="module")
def figures(glass):
    trial = Trial(replace(glass, class_names=NAMES), Settings(n_folds=2))
    stages, candidates, y = trial.stages, trial.candidates, glass.y
    canvas = Canvas(trial.X[:, :2], "key", "caption", describe_rows(trial.data), y == 0, 3, {4: 0.7, 5: 0.3})
    sweep, ablation = (
        to_table(run_task(task) for task in plan_tasks([Plan(runs, glass)]))
        for runs in (
            designs.sweep(trial.settings, {"sigma": [0.5, 1], "rho": [0.2]}),
            designs.ablation(trial.settings, [STRATEGIES["pun"], STRATEGIES["pn"]]),
        )
    )
    table = summaries.against(ablation, "pun").assign(published=0.5, published_std=0.1)
    curve, grid = (
        summaries.sweep_changes(sweep, names, [1, 0.2][: len(names)], "accuracy")
        for names in (["sigma"], ["sigma", "rho"])
    )
    return [
        maps.confidence_map(
            canvas,
            stages.confidence[:, 0],
            candidates[:, 0],
            stages.propagation.history[:, np.nonzero(candidates)[1] == 0],
        ),
        maps.partition_map(canvas, stages.regions[:, 0]),
        maps.prototype_map(canvas, stages.regions[:, 0], stages.prototypes.by_class[0], 0.5),
        maps.class_map(canvas, stages.confidence.argmax(axis=1), NAMES, y),
        maps.pie_map(canvas, stages.propagation.history, candidates, NAMES, stages.confidence.argmax(axis=1), y),
        maps.decision_map(canvas, np.eye(4, dtype=int), y, NAMES),
        maps.outcome_map(canvas, {"good": y == 0}, {"bad": y == 1}, "rest"),
        charts.class_sizes(candidates, y, NAMES),
        charts.set_sizes(candidates),
        charts.class_matrix(np.eye(6, dtype=int), NAMES, ("true", "predicted"), "rows"),
        charts.confidence_heat_map(stages.confidence, NAMES, 3),
        charts.convergence(np.array([1, 0.1])),
        charts.confidence_by_round(np.ones((3, 2)), np.array([0, 1]), NAMES),
        charts.confidence_histogram(stages.confidence[:, 0], stages.regions[:, 0], (0.2, 0.6)),
        charts.region_counts(stages.regions, candidates, NAMES, 1),
        experiments.fold_strip([("UCL", [0.5, np.nan]), ("none yet", [])], "title"),
        experiments.curves(sweep.assign(dataset=NAMES[0]), "sigma", "accuracy"),
        changes.change_curves(curve.assign(dataset=NAMES[0]), SIGMA.axis, "accuracy", NAMES[0]),
        changes.change_cells(grid, [replace(SIGMA.axis, values=(0.5, 1, 2)), RHO.axis], "accuracy", NAMES[0], (1, 0.2)),
        experiments.method_scores(table, "title"),
        changes.change_dots(table, NAMES[:3], "accuracy", NAMES[0]),
        experiments.strategy_bars(ablation, "accuracy"),
    ]


def test_every_figure_is_valid_plotly(figures):
    assert all(go.Figure(json.loads(to_json(figure))).data for figure in figures)


def test_names_never_reach_a_chart_as_markup(figures):
    texts = [to_json(figure) for figure in figures]
    assert not any("<b>x</b>" in text for text in texts)
    assert sum("&lt;b&gt;x&lt;/b&gt;" in text for text in texts) >= 10


def test_forty_classes_differ_in_colour_or_shape():
    assert len({tuple(class_marker(index).values()) for index in range(40)}) == 40

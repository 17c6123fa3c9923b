"""Figures are plain dicts, so Plotly's own validation is run on them here."""

import json
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.spatial.distance import pdist

from ucl._parameters import RHO, SIGMA
from ucl.experiments import DataSpec, ModelSpec, Splits, Variant, designs, differences, run, sweeping
from ucl.figures import charts, classification, findings, maps
from ucl.figures.canvas import Canvas, ClassName, describe_rows
from ucl.figures.for_browser import to_json
from ucl.figures.plotly_script import TRACE_TYPES, plotly_script
from ucl.figures.style import DARK, REGION_MARKS, class_colour, class_marker
from ucl.stages import STRATEGIES
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings

NAMES = ("<b>x</b>", "=1+1", "a_b%", 'say "hi"', "%{x}", "3")


@pytest.fixture(scope="module")
def figures(glass):
    trial = LiveTrial(replace(glass, class_names=NAMES), Settings(n_folds=2))
    stages, candidates, y = trial.stages, trial.candidates, glass.y
    canvas = Canvas(trial.X[:, :2], "key", "caption", describe_rows(trial.data), y == 0, 3, {4: 0.7, 5: 0.3})
    canvas = replace(canvas, names=tuple(ClassName(label, name, label) for label, name in enumerate(NAMES)))
    rays = classification.Rays(canvas.points[:3], np.arange(3), np.arange(3.0), 0.5)
    start = Variant("start", DataSpec(NAMES[0]), ModelSpec(), source=glass)
    studies = (
        sweeping.sweep([start], {"sigma": [0.5, 1]}, Splits(2)),
        sweeping.sweep([start], {"sigma": [0.5, 1], "rho": [0.2]}, Splits(2)),
        designs.ablation([start], [STRATEGIES["pn"]], Splits(2)),
    )
    curve, grid, table = (differences(run(study)).table for study in studies)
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
        canvas.figure(maps.decision_traces(canvas, np.eye(4, dtype=int), y, NAMES)),
        maps.prototype_map(canvas, stages.regions[:, 0], stages.prototypes.by_class[0], 0.5, {0: "data:,"}),
        maps.region_change_map(canvas, stages.regions[:, 0], stages.regions[:, 1]),
        maps.confidence_change_map(canvas, stages.confidence[:, 0] - 0.5, 0.1),
        maps.graph_map(canvas, stages.graph, y, NAMES),
        charts.kernel_chart(stages.graph, 5),
        classification.ray_map(canvas, canvas.points[0], rays, ""),
        classification.feature_bars(rays, 3),
        classification.score_bars(np.arange(6.0), NAMES, 0),
        maps.outcome_map(canvas, {"good": y == 0}, {"bad": y == 1}, "rest"),
        charts.class_sizes(candidates, y, NAMES),
        charts.set_sizes(candidates),
        charts.class_matrix(np.eye(6, dtype=int), NAMES, ("true", "predicted"), "rows"),
        charts.convergence(np.array([1, 0.1])),
        charts.confidence_by_round(np.ones((3, 2)), np.array([0, 1]), NAMES),
        charts.confidence_histogram(stages.confidence[:, 0], stages.regions[:, 0], (0.2, 0.6)),
        findings.fold_strip([("UCL", [0.5, np.nan]), ("none yet", [])], "title"),
        findings.mean_curves(curve, SIGMA.axis, "accuracy", "Zoo"),
        findings.change_curves(curve, SIGMA.axis, "accuracy", NAMES[0]),
        findings.change_cells(
            grid, [replace(SIGMA.axis, values=(0.5, 1, 2)), RHO.axis], "accuracy", NAMES[0], (1, 0.2)
        ),
        findings.change_dots(table, NAMES[:3], "accuracy", NAMES[0]),
        findings.mean_bars(table, "accuracy"),
    ]


def test_every_figure_is_valid_plotly(figures):
    assert all(go.Figure(json.loads(to_json(figure))).data for figure in figures)


def test_the_served_script_can_draw_every_figure(figures):
    assert {trace["type"] for figure in figures for trace in figure["data"]} <= set(TRACE_TYPES)


def test_both_edits_still_apply_to_the_installed_plotly():
    script = plotly_script()
    assert script.rpartition(".register([")[2].partition("]")[0].count("()") == len(TRACE_TYPES) - 1
    assert ": this, (() => {" in script


def test_names_never_reach_a_chart_as_markup(figures):
    texts = [to_json(figure) for figure in figures]
    assert not any("<b>x</b>" in text for text in texts)
    assert sum("&lt;b&gt;x&lt;/b&gt;" in text for text in texts) >= 10


def test_forty_classes_differ_in_colour_or_shape():
    assert len({tuple(class_marker(index).values()) for index in range(40)}) == 40


def test_a_name_like_a_template_is_not_taken_for_one(figures):
    names = [trace.get("name", "") for figure in figures for trace in figure["data"]]
    assert "&#37;{x}" in names and not any("%{" in name for name in names)


@pytest.mark.parametrize(("stretch", "ratio"), [(3, 1), (1000, 1000)])
def test_a_map_has_one_scale_unless_its_axes_have_unlike_units(stretch, ratio):
    layout = Canvas(np.array([[0.0, 0], [stretch, 1]]), "key", "2-D", None).figure([])["layout"]
    assert (layout["yaxis"]["scaleanchor"], layout["yaxis"]["scaleratio"]) == ("x", pytest.approx(ratio))
    assert ("two scales" in layout["annotations"][0]["text"]) == (ratio != 1)


def test_two_points_of_accuracy_take_a_fifth_of_the_axis():
    low, high = findings.fold_strip([("UCL", [0.73, 0.76])], "")["layout"]["xaxis"]["range"]
    assert low < 0.73 < 0.76 < high < low + 0.11


# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
SIGHTS = {
    "normal": np.eye(3),
    "deuteranopia": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]],
    "protanopia": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
}


def in_cielab(colours, sight):
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    linear = np.clip(((channels + 0.055) / 1.055) ** 2.4 @ np.transpose(sight), 0.01, 1)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    x, y, z = np.cbrt(linear @ to_xyz.T / to_xyz.sum(axis=1)).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHTS)
def test_the_classes_colours_can_be_told_apart(sight):
    places = in_cielab(list(map(class_colour, range(10))), SIGHTS[sight])
    assert pdist(places[:5]).min() > 30 and pdist(places).min() > 15


def test_no_class_has_a_regions_mark_and_a_saved_figure_can_return_to_the_light_theme():
    of_regions = {look for mark in REGION_MARKS.values() for look in (mark.colour, mark.symbol)}
    assert not of_regions & {look for label in range(50) for look in class_marker(label).values()}
    assert len(set(DARK.values())) == len(DARK)

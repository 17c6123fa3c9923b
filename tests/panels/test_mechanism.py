"""The pictures of how each step works, and of what a move changed."""

import re

import numpy as np
import pytest

from tests.panels.tab import SMALL_FASHION, Tab, parts, uploaded
from ucl.datasets.template import TEMPLATE
from ucl.lessons import course
from ucl.panels import lessons, picks, playground
from ucl.panels.experiments import ablation, sensitivity
from ucl.panels.outcomes import Outcomes
from ucl.panels.pipeline import classifying, confidences, graph, mistakes, prototypes, regions, scores, selection
from ucl.panels.values import Example, Gallery, SketchTable


def named(traces):
    return {trace["name"]: trace for trace in traces if trace["name"]}


def ringed(tab, panel):
    figure = next(iter(tab.charts(panel).values())).figure
    places = np.column_stack([figure["rows"]["x"], figure["rows"]["y"]])
    ring = figure["data"][-1]
    return int(np.abs(places - [ring["x"][0], ring["y"][0]]).sum(axis=1).argmin())


@pytest.mark.parametrize("link", ["v=2", "v=2&sample=8", "v=2&focus=9", "v=2&dataset=digits", "v=2&dataset=rings"])
def test_the_example_and_the_maps_tell_of_one_row_and_one_class(link):
    tab = Tab(link)
    view, example = tab.view, tab.value(confidences.example)
    assert isinstance(example, Example) and example.candidates[example.chosen] == view.focus_name
    maps = (graph.edges, confidences.confidences, confidences.pies, regions.partitions, prototypes.prototypes)
    assert {ringed(tab, panel) for panel in maps} == {view.followed}
    sure = f"{view.stages.confidence[view.followed, view.focus]:.0%}"
    assert f"{sure} likely" in example.sentence


def test_the_example_is_resolved_and_stays_while_sliders_move_or_labels_hide():
    view = Tab("v=2").view
    assert view.data.y[view.followed] == view.focus and view.stages.confidence[view.followed, view.focus] > 0.9
    assert Tab("v=2&k=1&beta=0&truth=0").view.followed == view.followed


def test_a_row_is_followed_by_the_number_that_is_shown():
    tab = Tab(SMALL_FASHION)
    for row in (tab.view.trial.rows_of_data[7], tab.view.trial.folds[0][1][0]):
        for words in (str(row + 1), f" Image {row + 1}"):
            assert (
                selection.selected_name(tab.change(**selection.selecting(tab.view, words)).view) == f"image {row + 1}"
            )
    assert "No row here is called “3001”" in selection.selecting(tab.view, "3001")["notices"][0]
    own = Tab(**uploaded("birds.csv", TEMPLATE)).view
    assert selection.selecting(own, "2")["sample"] == selection.selecting(own, "second")["sample"] == 1


def test_the_graph_has_every_edge_and_k_joins_its_islands():
    few, many = Tab(SMALL_FASHION, n_neighbors=1), Tab(SMALL_FASHION, n_neighbors=30)
    lines = [named(many.traces(graph.edges))[name]["meta"] for name in ("within a class", "across classes")]
    assert sum(len(each["strengths"]) for each in lines) == 150 * 30
    y, across = many.view.data.y, lines[1]["pairs"]
    assert (y[across[::2]] != y[across[1::2]]).all()
    assert int(few.stat(graph.graph_facts)) > int(many.stat(graph.graph_facts)) == 1


def test_the_kernel_gives_the_graphs_weights():
    tab = Tab(SMALL_FASHION, sigma=0.2)
    curve, built = tab.traces(graph.kernel)[1], tab.view.stages.graph
    weights = np.interp(built.distances[0], curve["x"], curve["y"])
    assert weights / weights.sum() == pytest.approx(built.weights[0], abs=0.002)


def test_spokes_join_every_row_to_its_prototype_and_rho_splits_them():
    def spokes(rho):
        traces = Tab(SMALL_FASHION, rho=rho).traces(prototypes.clusters, "prototypes")
        return np.concatenate([trace["meta"]["pairs"] for trace in traces[:3]]).reshape(-1, 2)

    assert sorted(spokes(0.1)[:, 1]) == list(range(150)) and len({*spokes(0.1)[:, 0]}) < len({*spokes(0.5)[:, 0]})


@pytest.mark.parametrize("link", [SMALL_FASHION, "v=2&dataset=glass&folds=3", "v=2&dataset=moons&folds=2"])
def test_a_mistake_is_explained_by_the_model_that_made_it(link):
    tab = Tab(link, alpha=0.25).press(classifying.classified, "A mistake")
    view, row = tab.view, classifying.classified_row(tab.view)
    case, outcomes = classifying.case_of(view, row), Outcomes.of(view.trial, [view.trial.fold(0)])
    assert outcomes.is_wrong[row] and case.winner == outcomes.predicted[row] and row not in case.trained_on
    names, text = view.data.class_names, tab.text(classifying.classified)
    assert f"{names[case.winner]} the winner" in text and f"{names[case.truth]} the true class" in text

    bars = named(tab.traces(classifying.classified, "rays-rival-features"))
    drawn = np.concatenate([trace["y"] for name, trace in bars.items() if name != "before α"])
    features = case.trial.stages.features.of_class(case.truth, case.trial.transform(view.trial.pool.X[[row]]))[0]
    assert np.sort(drawn) == pytest.approx(np.sort(features), abs=1e-5)
    assert "uncertain" not in bars or bars["uncertain"]["y"] == pytest.approx(0.25 * bars["before α"]["y"])


def test_a_picked_mistake_a_painted_point_and_the_lesson_on_features_show_their_rays():
    tab = Tab(SMALL_FASHION).pick(mistakes.mistakes, picks.RowClicked(5))
    assert "image 6" in tab.text(classifying.item_details) and "Looking at image 6" in tab.text(selection.pointer)
    assert "UCL says" in Tab(playground_point="64,90").text(playground.classified_point)
    assert Tab(playground_point="999,1").value(playground.classified_point) is None
    lesson = course.find_lesson("features")
    tab = Tab("lesson=features&revealed=1", "lessons")
    assert {"lesson-features", "lesson-scores"} < tab.charts(lessons.side_picture, lesson, False).keys()


def test_maps_show_what_changed_since_the_last_rest_or_since_a_pin():
    start = Tab(SMALL_FASHION)
    tab = Tab(SMALL_FASHION, beta=0.3, settings_before=start.settings, changes=True)
    focus = tab.view.focus
    n_moved = (tab.view.regions[:, focus] != start.view.regions[:, focus]).sum()
    legend = [name for name in named(tab.traces(regions.partitions)) if " now " in name]
    assert sum(int(name.split()[0]) for name in legend) == n_moved > 0
    assert re.search(r"% of rows fixed .*% of rows broken .* \d+ rows changed region", tab.text(scores.what_changed))
    assert all(gallery.cards[0].picture for gallery in parts(tab.value(scores.what_changed), Gallery))
    assert "mean of 2 tests" in tab.text(scores.last_move)

    tab.change(baseline=tab.settings.with_changes(rho=0.5))
    assert "0 rows changed region" in tab.text(regions.partitions) and "from ρ = 0.5" in tab.text(scores.last_move)
    assert "from β = 0.95" in tab.press(scores.last_move, "Unpin").text(scores.last_move)


@pytest.mark.parametrize(
    ("parameter", "words"), [("alpha", "broken"), ("tau_high", "would turn"), ("train_size", "mistakes")]
)
def test_a_sweeps_maps_show_what_each_value_changes(parameter, words):
    tab = Tab("v=2&dataset=moons&folds=2&overlap=0.6", sensitivity_parameter=parameter)
    facts = [chart.reading for name, chart in tab.charts(sensitivity.curve).items() if name.startswith("strip")]
    assert len(set(facts)) > 2 and words in tab.text(sensitivity.curve)


def test_the_ablation_opens_on_the_class_in_which_strategies_differ_most():
    tab = Tab(SMALL_FASHION, ablation_strategies=("pun", "pn"))
    (grid,) = parts(tab.value(ablation.strategies), SketchTable)
    shifts = [float(cell.words.replace("−", "-")) for cell in grid.rows["PN"]]
    assert len(shifts) == 10 and grid.marked_column == np.abs(shifts).argmax()
    assert f"of “{grid.headings[grid.marked_column]}”" in tab.charts(ablation.strategies)["strategy-pn"].label
    tab.press(ablation.strategies, "focus=8 ablation_rival=pn")
    assert "of “bag”" in tab.charts(ablation.strategies)["strategy-pn"].label


@pytest.mark.parametrize(
    "changes",
    ["method=jury", "method=ucl-plus", "partition=none", "partition=u-dropped", "k=1&sigma=0.02", "alpha=0&truth=0",
     "tau_high=1&tau_low=0", "classifier=pl-knn&rho=1", "r=6&sample=0&focus=6"],
)  # fmt: skip
def test_every_step_is_drawn_at_the_edges_of_the_settings(changes):
    tab = Tab(f"v=2&dataset=zoo&folds=2&{changes}")
    assert all(tab.rendered(panel).widgets for panel in (graph.edges, graph.kernel, prototypes.clusters))
    assert " says “" in tab.text(classifying.classified)


def test_a_rows_tooltip_has_no_count_of_other_rows():
    tab = Tab(SMALL_FASHION)
    for panel in (mistakes.mistakes, confidences.pies, regions.partitions):
        counted = [trace for trace in tab.traces(panel) if trace["name"][:1].isdigit()]
        assert counted and not any("fullData.name" in trace["hovertemplate"] for trace in counted)


def test_beside_a_held_out_row_no_page_tells_of_the_example():
    tab = Tab(SMALL_FASHION).press(classifying.classified, "A mistake")
    example, item = (f"image {row + 1}" for row in (tab.view.trial.rows_of_data[tab.view.followed], tab.view.item))
    assert item in tab.text(classifying.classified) and example not in tab.text(graph.neighbours)
    assert not any(trace.get("meta", {}).get("isFollowed") for trace in tab.traces(graph.edges))

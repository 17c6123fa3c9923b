import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.io
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.panels.tab import Tab
from ucl import SURE, UCL, Jury, UCLPlus, experiments, plot
from ucl.datasets import load_dataset, make_partial
from ucl.panels.pipeline import confidences, prototypes, regions

WINE = load_dataset("wine")
CANDIDATES = make_partial(WINE.y)
OF_MODELS = [plot.confidences, plot.partitions, plot.prototypes, plot.graph, plot.classification]


@pytest.fixture(scope="module")
def pipeline():
    return make_pipeline(StandardScaler(), UCL()).fit(WINE.X, CANDIDATES)


def named(figure, words):
    (trace,) = (trace for trace in figure.data if words in (trace.name or ""))
    return trace


@pytest.mark.parametrize("draw", OF_MODELS)
def test_a_figure_is_plain_plotly_and_holds_its_points(draw, pipeline):
    figure = draw(pipeline, WINE).update_layout(title="Mine", template="plotly_dark")
    again = plotly.io.from_json(figure.to_json())
    assert type(figure) is go.Figure and len(again.data) == len(figure.data)
    assert all(trace.meta is None and len(trace.x) == len(trace.y) for trace in figure.data)
    assert sum(len(trace.x) for trace in figure.data) >= len(WINE.X)
    assert figure.layout.paper_bgcolor is None


@pytest.mark.parametrize(
    ("draw", "panel"),
    [
        (plot.confidences, confidences.confidences),
        (plot.partitions, regions.partitions),
        (plot.prototypes, prototypes.prototypes),
    ],
)
def test_it_shows_what_the_dashboard_does(draw, panel):
    tab = Tab("v=2&dataset=wine&focus=1&intro=0")
    trial = tab.view.trial
    for ours, theirs in zip(draw(trial.model, trial.data, 1).data, tab.traces(panel), strict=True):
        assert ours.name == theirs["name"]
        assert np.array_equal(ours.x, theirs["x"]) and np.array_equal(ours.marker.color, theirs["marker"]["color"])


def test_a_held_out_row_is_classified_with_the_models_own_numbers():
    model = make_pipeline(StandardScaler(), UCLPlus()).fit(WINE.X[::2], CANDIDATES[::2])
    figure = plot.classification(model, WINE, row=101, rows=slice(None, None, 2))
    row, winner = model[0].transform(WINE.X[[101]]), model.predict(WINE.X[[101]])[0]
    bars = [trace.y for trace in figure.data if trace.type == "bar" and trace.name not in ("score", "before α")]
    assert np.sort(np.concatenate(bars)) == pytest.approx(np.sort(model[-1].class_features(row, winner)[0]))
    assert named(figure, "score").x == pytest.approx(np.sort(model[-1].class_scores(row)[0])[::-1])


def test_frames_arrays_and_named_classes_are_taken():
    frame = pd.DataFrame(WINE.X[:, :3], columns=["a", "b", "c"])
    sets = [{"<b>x</b>", "owl"} if label == 0 else {"owl"} if label == 1 else {"=1+1", "owl"} for label in WINE.y]
    model = UCL().fit(frame, sets)
    for data in (frame, frame.to_numpy(), frame.assign(candidates=["|".join(each) for each in sets])):
        figure = plot.confidences(model, data, "<b>x</b>")
        assert named(figure, "confidence").marker.color == pytest.approx(model.confidence_[WINE.y == 0, 0])
        assert "<b>x" not in json.dumps(figure.to_plotly_json(), default=str)
        assert plot.classification(model, data).data
    assert len(named(plot.confidences(Jury().fit(frame, sets), frame, "owl"), "confidence").x) == len(frame)
    given = plot.partitions(model, frame, layout=WINE.X[:, 4:6])
    assert sorted(np.concatenate([trace.x for trace in given.data])) == sorted(WINE.X[:, 4])


def test_classes_that_the_model_never_saw_keep_their_names():
    kept = WINE.y > 0
    figure = plot.partitions(
        UCL().fit(WINE.X[kept], WINE.y[kept]), replace(WINE, class_names=("a", "b", "c")), rows=kept
    )
    assert figure.layout.title.text == "The regions of “b”"


def test_what_cant_be_drawn_is_refused_with_the_remedy(pipeline):
    refusals = {
        "fitted on 178 rows, but 50": lambda: plot.graph(pipeline, WINE.X[:50]),
        "no class 3": lambda: plot.partitions(pipeline, WINE, 3),
        "SURE has none of UCL's stages": lambda: plot.prototypes(SURE().fit(WINE.X, CANDIDATES), WINE),
        "not fitted": lambda: plot.confidences(UCL(), WINE),
        "scaled otherwise": lambda: plot.classification(pipeline[-1], WINE),
        "row must be": lambda: plot.classification(pipeline, WINE, 178),
        "not a table of fits": lambda: plot.sweep(pd.DataFrame({"rho": [1]})),
    }
    for words, draw in refusals.items():
        with pytest.raises(ValueError, match=words):
            draw()


def test_a_tables_chart_has_the_changes_and_intervals_of_its_summary():
    table = experiments.compare({"B": "pl-knn", "A": SURE(), "<i>C": "ipal"}, ["iris", "wine"], folds=3)
    for reference in (None, "A"):
        summary = experiments.summarize(table, reference).table.dropna(subset="change")
        summary, (dots,) = summary.sort_values("change", ascending=False), plot.compare(table, reference).data
        assert dots.x == pytest.approx(100 * summary["change"])
        assert dots.error_x.array == pytest.approx(100 * summary["interval"])
    curve = experiments.sweep(UCL(rho=0.3), {"rho": [0.05, 0.3], "ridge": [0.05]}, "wine", folds=3)
    assert plot.sweep(curve).data[0].type == "heatmap"
    curve = experiments.sweep(UCL(rho=0.3), {"rho": [0.05, 0.3]}, "wine", folds=3)
    change = experiments.summarize(curve, 0.3, by="rho").table["change"][0]
    assert plot.sweep(curve).data[0].y == pytest.approx([100 * change, 0])
    assert plot.sweep(curve, 0.05).data[0].y == pytest.approx([0, -100 * change])
    with pytest.raises(ValueError, match=r"0\.4 was not tried"):
        plot.sweep(curve, 0.4)


def test_plotting_imports_neither_streamlit_nor_umap():
    code = "import sys; from ucl import plot; assert not {'streamlit', 'umap', 'starlette'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

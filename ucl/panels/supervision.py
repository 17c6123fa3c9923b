"""The same points under six kinds of labels, for the lesson on weak supervision."""

from dataclasses import replace

import numpy as np

from ucl._numerics.candidates import uniform_confidence
from ucl.datasets.partial import make_partial
from ucl.figures import maps
from ucl.panels.canvases import training_canvas
from ucl.panels.values import Caption, Chart, Grid, Heading, Value
from ucl.panels.view import View
from ucl.trials import metrics

_MOST_POINTS, _BAG_SIZE = 90, 3


def kinds_of_labels(view: View) -> Value:
    data, whole = view.chosen_trial.with_settings(truth=True).data, training_canvas(view)
    if data.y is None:
        return Caption("This picture needs data with true labels.")
    rows = np.random.default_rng(0).permutation(len(data.y))[:_MOST_POINTS]
    y, points, n_classes = data.y[rows], whole.points[rows], len(data.class_names)
    canvas = replace(whole, points=points, hover=None, tiles=None, sheet=None, is_small=True, sample=None, group=None)
    is_true, bags = np.eye(n_classes, dtype=bool)[y], np.arange(len(y)) // _BAG_SIZE
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    kinds = {
        ("Full labels", "One label, and it is true."): is_true,
        ("Partial labels", "Several, of which one is true."): view.candidates[rows],
        ("Noisy labels", "One, which may be false."): make_partial(y, p=0, noise=0.3, n_classes=n_classes),
        ("Semi-supervised", "A few have one. The others could be any."): make_partial(
            y, p=0.8, r=n_classes - 1, n_classes=n_classes
        ),
        ("Multi-label", "Several, and all are true."): (gaps < 0.15 * gaps.max()) @ is_true,
        ("Multi-instance", "A bag of three is told which classes it holds."): (bags[:, None] == bags) @ is_true,
    }
    cells: list[Value] = []
    for at, ((title, words), sets) in enumerate(kinds.items()):
        even = uniform_confidence(sets)
        figure = maps.pie_map(canvas, even[sets][None], sets, data.class_names, metrics.clear_winners(even), None)
        figure["data"][0]["marker"]["size"] *= 1.7
        cells.append([Heading(title), Chart(figure, words, name=f"labels-{at}", height="min(70cqw, 22vh)")])
    return Grid(cells, most_in_a_line=3, narrowest=140)

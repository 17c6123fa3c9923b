"""Every strategy in every class at a glance: a small map of what it changes, and that class's change in accuracy."""

from collections.abc import Mapping

import numpy as np

from ucl._numerics.arrays import FloatArray
from ucl.experiments.results import Results
from ucl.experiments.study import trial_of
from ucl.figures import maps
from ucl.figures.style import shortened
from ucl.panels.canvases import sketch_canvas
from ucl.panels.outcomes import Outcomes
from ucl.panels.phrases import percent
from ucl.panels.values import Sketch, SketchCell, SketchTable
from ucl.panels.view import View
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy, is_oracle

_MOST_CLASSES = 12
_FULL_TINT = 0.1
"""The change in accuracy at which a cell is tinted most."""


def class_accuracies(results: Results, name: str, n_classes: int) -> FloatArray:
    """Return the share of each class's held-out rows that one variant got right, over its splits so far."""
    study, (right, tested) = results.study, np.zeros((2, n_classes))
    for fit in results.fits:
        if study.variants[fit.variant].name == name and not fit.error:
            trial = trial_of(study.variants[fit.variant], study.splits, fit.seed)
            outcomes = Outcomes.of(trial, [trial.fold(fit.fold)])
            right += outcomes.accepted[outcomes.is_right].sum(axis=0)
            tested += outcomes.accepted[outcomes.is_judged].sum(axis=0)
    return np.divide(right, tested, out=np.full(n_classes, np.nan), where=tested > 0)


def classes_by_spread(accuracies: Mapping[Strategy, FloatArray]) -> list[int]:
    """Return the classes, those in which the strategies differ most first. An oracle counts only as a last resort."""
    usable = [values for strategy, values in accuracies.items() if not is_oracle(strategy)]
    table = np.array(usable if len(usable) > 1 else list(accuracies.values()))
    spread = np.nan_to_num(np.fmax.reduce(table) - np.fmin.reduce(table))
    return np.argsort(-spread, kind="stable").tolist()


def grid(sides: Mapping[Strategy, View], accuracies: Mapping[Strategy, FloatArray], opened: int) -> SketchTable:
    """`sides` has a view of each strategy, the paper's among them."""
    papers, canvas = sides[PAPERS_STRATEGY], sketch_canvas(sides[PAPERS_STRATEGY])
    names = papers.data.class_names
    labels = sorted(list(dict.fromkeys([opened, *classes_by_spread(accuracies)]))[:_MOST_CLASSES])

    def cell(strategy: Strategy, label: int) -> SketchCell:
        regions, accuracy = sides[strategy].regions[:, label], accuracies[strategy][label]
        change = accuracy - accuracies[PAPERS_STRATEGY][label]
        if strategy is PAPERS_STRATEGY:
            figure, words, press = maps.partition_map(canvas, regions), percent(accuracy), {}
        else:
            figure, press = (
                maps.region_change_map(canvas, regions, papers.regions[:, label]),
                {"ablation_rival": strategy.name},
            )
            words = "–" if np.isnan(change) else f"{round(100 * change, 1) + 0:+.1f}".replace("-", "−")
        sketch = Sketch(figure, f"{strategy.title} in “{names[label]}”", name=f"cell-{strategy.name}-{label}")
        return SketchCell(
            sketch, words, float(np.clip(np.nan_to_num(change) / _FULL_TINT, -1, 1)), {"focus": label, **press}
        )

    rows = {strategy.title: [cell(strategy, label) for label in labels] for strategy in sides}
    return SketchTable([shortened(names[label], 16) for label in labels], rows, labels.index(opened))

"""The paper's experiments, as runs."""

from typing import TYPE_CHECKING

from ucl.experiments.setup import designs
from ucl.experiments.setup.designs import Run, Study
from ucl.experiments.setup.settings import Settings

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

PAPER_DATASETS = ("zoo", "glass", "yeast", "lost", "msrcv2", "mirflickr", "birdsong", "soccer")
PARTS = ("tables", "figure1", "figure2", "figure3")
# These are the paper's, so a method that is added to the project does not join them.
MAIN_METHODS = ("ucl", "sure", "pl-knn", "pl-svm", "ipal", "aggd", "pl-le", "sure-cenda", "sure-delin")
TABLE_6_METHODS = ("ucl-knn", "pl-knn", "ucl-svm", "pl-svm")
_FIGURE_3 = ("pun", "pn", "none", "oracle")
_FIGURE_2 = {
    "tau_high": (0.5, 0.6, 0.7, 0.8, 0.9),
    "tau_low": (0.1, 0.2, 0.3, 0.4),
    "alpha": (0.1, 0.3, 0.5, 0.7, 1.0),
    "rho": (0.1, 0.2, 0.3, 0.4),
}
_FIGURE_2_DATASETS = ("lost", "msrcv2", "glass")


def paper_runs(settings: Settings, data: "Dataset", parts: tuple[str, ...]) -> list[Run]:
    settings = settings.with_changes(preprocessing="unit")
    is_synthetic = data.candidates is None
    runs = []
    if "tables" in parts and is_synthetic:
        for r in range(1, min(len(data.class_names), 4)):
            runs += designs.comparison(settings.with_changes(r=r), MAIN_METHODS, papers_setup=True)
    elif "tables" in parts:
        runs += designs.comparison(settings, dict.fromkeys(MAIN_METHODS + TABLE_6_METHODS), papers_setup=True)
    if "figure1" in parts and is_synthetic:
        for tenths in range(1, 8):
            runs += designs.comparison(
                settings.with_changes(epsilon=tenths / 10), MAIN_METHODS, True, Study.CO_OCCURRENCE
            )
    if "figure2" in parts and (settings.dataset in _FIGURE_2_DATASETS or settings.dataset not in PAPER_DATASETS):
        runs += [run for name, values in _FIGURE_2.items() for run in designs.sweep(settings, {name: values}, data)]
    if "figure3" in parts:
        strategies = designs.ablation_strategies(has_truth=data.y is not None)
        runs += designs.ablation(settings, [strategy for strategy in strategies if strategy.name in _FIGURE_3])
    return runs

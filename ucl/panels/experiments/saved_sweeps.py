"""The sweeps in an opened result file."""

import pandas as pd

from ucl.experiments.results import sweeps
from ucl.experiments.setup.designs import SWEEPS
from ucl.panels.experiments import findings
from ucl.panels.experiments.result_files import condition_titles, fits_of, from_file
from ucl.panels.experiments.sensitivity import measure_menu
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import panel
from ucl.panels.values import Value
from ucl.panels.view import View


def _chosen_sweep(view: View) -> tuple[pd.DataFrame, list[Menu]]:
    """Return the fits that one chart shows, and the menus that chose them. The last menu is that of the measure."""
    found = sweeps.sweeps_in(fits_of(view.choices, SWEEPS))
    menus = [menu(view, "Varied", "file_sweep", condition_titles(found))]
    part = found[menus[0].chosen].fits
    if len(conditions := sweeps.charts_within(part)) > 1:
        menus.append(menu(view, "Results for", "file_sweep_part", condition_titles(conditions)))
        part = conditions[menus[1].chosen].fits
    return part, [*menus, measure_menu(view, part["accuracy"].notna().any(), part["prototypes"].notna().any())]


def menus(view: View) -> list[Menu]:
    return _chosen_sweep(view)[1]


@panel(reads={"result_file", "file_sweep", "file_sweep_part", "sensitivity_metric"})
def saved_sweep(view: View) -> Value:
    fits, (*_, measure) = _chosen_sweep(view)
    return from_file(view, fits, findings.sweep(fits, measure.chosen))

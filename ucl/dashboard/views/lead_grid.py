"""When does the partition matter? One strategy's lead over another, across two conditions of the data."""

import streamlit as st

from ucl._parameters import Axis
from ucl.dashboard.state.address import START
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import adopt, choose_dataset, session
from ucl.dashboard.views import ablation, differences, sources, strategies, studies
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.dashboard.widgets.chart_events import CellClicked
from ucl.experiments.results.pairing import score_column
from ucl.experiments.results.wording import lead_verdict
from ucl.experiments.studies import designs
from ucl.experiments.studies.lead_grid import comparable_kinds, condition_axes, condition_of, grid_cells, leads
from ucl.experiments.studies.tasks import Plan
from ucl.export.reports import sweep_table
from ucl.figures import changes
from ucl.stages.strategies import Strategy


def show(context: PageContext) -> None:
    trial = context.trial
    offered = condition_axes(trial.settings, trial.source)
    if len(offered) < 2:
        text.notice("This needs data whose candidates are made, so that their number and kind can be varied.")
        st.button(f"Use {sources.title_of(START.dataset)}", on_click=choose_dataset, args=(START.dataset,))
        return
    (leader, rival), axes = _choose(strategies.offered(trial.pool.y is not None), offered)
    settings = comparable_kinds(ablation.settings_of(trial), axes)
    if settings.r != trial.settings.r:
        text.caption("Every cell has one false candidate, since a fixed partner can't have more.")
    cells = grid_cells(settings, axes)
    plans = [
        Plan([designs.strategy_run(cell, strategy) for strategy in (leader, rival)], sources.load(cell))
        for cell in cells.values()
    ]
    study = studies.stream("lead grid", plans)
    table = leads(study.fits, list(cells), leader.name, rival.name)
    if table.empty:
        return

    def open_cell(event: CellClicked) -> None:
        if cell := cells.get((axes[0].values[event.column], axes[1].values[event.row])):
            selectors = session().selectors
            selectors.ablation_view, selectors.ablation_strategies = "maps", [leader.name, rival.name]
            kept = {name: getattr(session().settings, name) for name in ("partition", "method", "classifier")}
            adopt(cell.with_changes(equal_prototypes=False, **kept))

    studies.show_verdict(lead_verdict(table, leader.title, rival.title), study.is_final)
    metric, title = score_column(study.fits), f"Lead of {leader.title} over {rival.title}"
    current = [condition_of(trial.settings, axis.name, trial.source) for axis in axes]
    report = sweep_table(table, axes, metric, title)
    reading = (
        f"Blue is where {leader.title} is ahead, and orange where it is behind. {differences.BRACKETED} "
        "Click a cell to open it on the maps."
    )
    chart(
        changes.change_cells(table, axes, metric, "Lead", current),
        "leads",
        reading,
        380,
        table=report,
        on_cell=open_cell,
    )
    text.downloads(report, "leads")


def _choose(offered: dict[str, Strategy], conditions: dict[str, Axis]) -> tuple[list[Strategy], list[Axis]]:
    first, second, third, fourth = st.columns(4)
    titles = {name: strategy.title for name, strategy in offered.items()}
    labels = {name: axis.label for name, axis in conditions.items()}
    with first:
        leader = controls.select("The lead of", titles, controls.selector("ablation_leader"))
    with second:
        rival = controls.select("Over", _without(titles, leader), controls.selector("ablation_rival"))
    with third:
        across = controls.select("Across", labels, controls.selector("ablation_x"))
    with fourth:
        up = controls.select("Up", _without(labels, across), controls.selector("ablation_y"))
    return [offered[leader], offered[rival]], [conditions[across], conditions[up]]


def _without(titles: dict[str, str], name: str) -> dict[str, str]:
    return {other: title for other, title in titles.items() if other != name}

"""When does the partition matter? One strategy's lead over another, across two conditions of the data."""

from ucl._parameters import AUTO
from ucl.experiments.results.pairing import score_column
from ucl.experiments.results.wording import lead_verdict
from ucl.experiments.setup import designs
from ucl.experiments.studies.lead_grid import comparable_kinds, condition_axes, condition_of, grid_cells, leads
from ucl.experiments.studies.tasks import Plan
from ucl.export.reports import sweep_table
from ucl.figures import changes
from ucl.panels import picks, studies
from ucl.panels.choices import Changes
from ucl.panels.experiments import ablation, differences, saving
from ucl.panels.menus import Menu, menu, without
from ucl.panels.panel import Step, panel
from ucl.panels.values import Caption, Chart, TableFiles, Value
from ucl.panels.view import View
from ucl.stages.strategies import PAPERS_STRATEGY


def menus(view: View) -> list[Menu]:
    """Return those of the leader, the rival and the two conditions; or none, if the data has too few conditions."""
    titles = ablation.strategy_titles(view)
    labels = {name: axis.label for name, axis in condition_axes(view.settings, view.source).items()}
    if len(labels) < 2:
        return []
    leader, across = menu(view, "The lead of", "ablation_leader", titles), menu(view, "Across", "ablation_x", labels)
    rival = menu(view, "Over", "ablation_rival", without(titles, leader.chosen))
    return [leader, rival, across, menu(view, "Up", "ablation_y", without(labels, across.chosen))]


@panel(
    reads=Step.STUDY
    | {"ablation_equal", "ablation_own_ridge", "ablation_leader", "ablation_rival", "ablation_x", "ablation_y"}
)
def lead_grid(view: View) -> Value:
    chosen = [each.chosen for each in menus(view)]
    if not chosen:
        return None
    leader, rival = (ablation.offered_strategies(view)[name] for name in chosen[:2])
    axes = [condition_axes(view.settings, view.source)[name] for name in chosen[2:]]
    settings = comparable_kinds(ablation.ablated_settings(view), axes)
    settings = settings.with_changes(ridge=AUTO) if view.choices.ablation_own_ridge else settings
    note = None
    if settings.r != view.settings.r:
        note = Caption("Every cell has one false candidate, since a fixed partner can't have more.")
    cells = grid_cells(settings, axes)
    plans = [
        Plan([designs.strategy_run(cell, strategy) for strategy in (leader, rival)], view.showing(cell).source)
        for cell in cells.values()
    ]
    study = studies.run_study(view, "ablation", "lead grid", plans)
    table = leads(study.fits, list(cells), leader.name, rival.name)
    if table.empty:
        return [note, study.status]

    def open_cell(pick: picks.Pick) -> Changes:
        assert isinstance(pick, picks.CellClicked)
        cell = cells.get((axes[0].values[pick.column], axes[1].values[pick.row]))
        if cell is None:
            return {}
        own = view.settings
        opened = cell.with_changes(
            equal_prototypes=False, method=own.method, classifier=own.classifier, ridge=own.ridge
        )
        other = leader if rival is PAPERS_STRATEGY else rival
        shown = {"ablation_strategies": (leader.name, rival.name), "ablation_rival": other.name}
        return {"settings": opened, "ablation_view": "maps", **shown}

    metric = score_column(study.fits)
    current = [condition_of(view.settings, axis.name, view.source) for axis in axes]
    title = f"Lead of {leader.title} over {rival.title}"
    report = sweep_table(table, axes, metric, title)
    reading = (
        f"Blue is where {leader.title} is ahead, and orange where it is behind. {differences.BRACKETED} "
        "Click a cell to open it on the maps, and to see why."
    )
    figure = changes.change_cells(table, axes, metric, title, current)
    chart = Chart(figure, reading, name="leads", height=400, table=report, on_pick=open_cell)
    return [
        note,
        study.status,
        study.verdict(lead_verdict(table, leader.title, rival.title)),
        study.captioned(view, [chart, TableFiles(report, "leads")]),
        saving.downloads(view, study, "leads", rival.name),
    ]

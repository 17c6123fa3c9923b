"""When does the partition matter? One strategy's lead over another, across two conditions of the data."""

from ucl._parameters import Axis
from ucl.experiments import designs, sweeping
from ucl.panels import fairness, findings, picks, studies
from ucl.panels.choices import Changes
from ucl.panels.experiments import ablation, result_files
from ucl.panels.menus import Menu, menu, without
from ucl.panels.panel import Step, View, panel
from ucl.panels.values import Value
from ucl.stages.strategies import PAPERS_STRATEGY

_JOB = "lead grid"


def _axes(view: View) -> dict[str, Axis]:
    return sweeping.condition_axes(ablation.start_of(view), view.settings.splits)


def menus(view: View) -> list[Menu]:
    """Return those of the leader, the rival and the two conditions; or none, if the data has too few conditions."""
    titles, labels = ablation.strategy_titles(view), {name: axis.label for name, axis in _axes(view).items()}
    if len(labels) < 2:
        return []
    leader, across = menu(view, "The lead of", "ablation_leader", titles), menu(view, "Across", "ablation_x", labels)
    rival = menu(view, "Over", "ablation_rival", without(titles, leader.chosen))
    others = {name: label for name, label in labels.items() if sweeping.can_go_with(name, across.chosen)}
    return [leader, rival, across, menu(view, "Up", "ablation_y", others)]


@panel(reads=Step.STUDY | {"ablation_leader", "ablation_rival", "ablation_x", "ablation_y"})
def lead_grid(view: View) -> Value:
    if not (chosen := [each.chosen for each in menus(view)]):
        return None
    leader, rival = (ablation.offered_strategies(view)[name] for name in chosen[:2])
    across, up = (_axes(view)[name] for name in chosen[2:])
    once = designs.lead_grid(ablation.start_of(view), leader, rival, [across, up], view.settings.splits)
    study = studies.run_study(view, "ablation", _JOB, once)
    if (finding := study.finding) is None:
        return study.status

    def open_cell(pick: picks.Pick) -> Changes:
        assert isinstance(pick, picks.CellClicked)
        cell = next(
            (each for each in once.variants if each.place == (across.values[pick.column], up.values[pick.row])), None
        )
        if cell is None:
            return {}
        start = vars(ablation.start_of(view).data)
        moved = {name: value for name, value in vars(cell.data).items() if value != start[name]}
        other = leader if rival is PAPERS_STRATEGY else rival
        return {
            **moved,
            "ablation_view": "maps",
            "ablation_strategies": (leader.name, rival.name),
            "ablation_rival": other.name,
        }

    check = fairness.checked(view, _JOB, study)
    charts = [findings.chart(each, open_cell, "Click a cell to open it on the maps.") for each in finding.exhibits]
    return [
        study.status,
        findings.captioned(
            finding, findings.verdict(finding), fairness.verdict(check), charts, findings.tables(finding)
        ),
        result_files.downloads(view, "leads", study.results, check),
        fairness.section(check),
    ]

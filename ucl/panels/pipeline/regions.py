"""The panels of the partition: each class's positive, uncertain and negative rows."""

import pandas as pd

from ucl._formats.words import counted
from ucl.figures import charts, maps
from ucl.figures.style import REGION_MARKS, regions_to_show
from ucl.panels.canvases import example_canvas
from ucl.panels.panel import FOCUS, FOLLOWED, Step, View, panel
from ucl.panels.phrases import percent
from ucl.panels.pipeline import changes
from ucl.panels.previews import with_preview
from ucl.panels.values import Caption, Chart, Heading, Stat, Value, table_to_keep
from ucl.stages.regions import Region
from ucl.stages.strategies import PAPERS_STRATEGY, as_strategy
from ucl.trials import metrics

_NEGLIGIBLE_SHARE = 0.03


@panel(reads=changes.or_its_changes(Step.PARTITION | FOLLOWED))
def partitions(view: View, has_caption: bool = True) -> Chart:
    return _region_chart(view) if has_caption else _region_chart(view).without_caption()


def _region_chart(view: View) -> Chart:
    if before := changes.baseline_on_show(view):
        figure, n_changed = changes.regions_since(view, before, example_canvas(view))
        since = changes.describe_baseline(view, before)
        return Chart(figure, f"{counted(n_changed, 'row')} changed region in “{view.focus_name}” since {since}.")
    figure = maps.partition_map(example_canvas(view), view.regions[:, view.focus])
    if view.choices.changes:
        return Chart(figure, changes.NO_BASELINE)
    strategy = as_strategy(view.trial.settings.partition)
    if strategy is not PAPERS_STRATEGY:
        return Chart(figure, f"{strategy.title}. {strategy.explanation}")
    reading = f"Positive (P) rows are sure of “{view.focus_name}” and negative (N) ones rule it out. U is in doubt."
    return Chart(with_preview(view, figure, "regions"), reading)


@panel(reads=Step.PARTITION | FOCUS)
def cuts(view: View) -> Value:
    settings, rows = view.trial.settings, view.candidates[:, view.focus]
    confidence, regions = view.stages.confidence[rows, view.focus], view.regions[rows, view.focus]
    reading = f"The confidences of this class's candidates, without the {counted((~rows).sum(), 'other row')}, at 0."
    if not settings.has_papers_cuts:
        figure = charts.confidence_histogram(confidence, regions, None)
        reading += " Colours are the regions that this strategy gives."
        return [Heading("Regions by confidence", view.focus_name), Chart(figure, reading)]
    figure = charts.confidence_histogram(confidence, regions, (settings.tau_low, settings.tau_high))
    chart = Chart(with_preview(view, figure, "histogram"), "Drag a cut and watch the map.", label=reading)
    return [Heading("The two cuts", view.focus_name), chart]


@panel(reads=Step.PARTITION)
def uncertain(view: View) -> Stat:
    share = metrics.uncertain_share(view.regions, view.candidates)
    n_others = int((view.regions[~view.candidates] == Region.UNCERTAIN).sum())
    detail = "over all classes"
    if n_others:
        detail = f"and {counted(n_others, 'non-candidate')} {'is' if n_others == 1 else 'are'} uncertain too"
    elif share < _NEGLIGIBLE_SHARE and view.trial.settings.has_papers_cuts:
        detail = "so τh, τl and α matter little here"
    return Stat("Uncertain candidates", share, detail)


@panel(reads=Step.PARTITION | FOCUS)
def region_table(view: View) -> Value:
    names, y, shown = view.data.class_names, view.data.y, regions_to_show(view.regions)
    sizes = {REGION_MARKS[region].title.capitalize(): view.stages.region_sizes[:, region] for region in shown}
    table = pd.DataFrame({"Class": names} | sizes)
    if y is None:
        return [Heading("Rows per region"), table_to_keep(table, "regions", view.focus)]
    for region in shown:
        shares = [percent(metrics.purity(view.regions, y, region, label)) for label in range(len(names))]
        table[f"True among {REGION_MARKS[region].title}"] = shares
    return [
        Heading("Rows per region", "and how many truly belong"),
        table_to_keep(table, "regions", view.focus),
        Caption(
            "In a good partition, nearly all positive rows truly belong to the class, and almost no negative ones."
        ),
    ]

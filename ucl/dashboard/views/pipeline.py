"""The charts that several pages and the lessons show, each with its sentence on how to read it."""

from dataclasses import replace

import numpy as np

from ucl._numerics.candidates import uniform_confidence
from ucl._runtime.environment import cached
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.records import Group
from ucl.dashboard.state.session import select_group
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import chart
from ucl.dashboard.widgets.chart_events import PrototypeClicked
from ucl.embedding.layouts import principal_plane
from ucl.experiments.setup.methods import method_of
from ucl.experiments.trials import metrics
from ucl.experiments.trials.beliefs import beliefs
from ucl.figures import charts, maps
from ucl.figures.style import REGION_MARKS, Figure
from ucl.stages.regions import Region
from ucl.stages.strategies import PAPERS_STRATEGY, as_strategy


def height_for(class_names: tuple[str, ...]) -> int:
    """Enough for a line of text per class."""
    return 90 + 18 * int(np.clip(len(class_names), 7, 40))


def _with_preview(figure: Figure, kind: str, context: PageContext) -> Figure:
    """Let the browser redraw it by itself while a slider is dragged (assets/web/preview.js)."""
    if context.follows_sliders and (context.table_key or kind == "prototypes"):
        preview = {"kind": kind, "table": context.table_key, "focus": context.focus}
        figure["layout"]["meta"] = figure["layout"].get("meta", {}) | {"preview": preview}
    return figure


def confidences(context: PageContext, height: int, name: str = "confidences", is_playable: bool = False) -> None:
    propagation, candidates = context.trial.stages.propagation, context.trial.candidates
    history = propagation.history[:, np.nonzero(candidates)[1] == context.focus] if is_playable else None
    figure = maps.confidence_map(
        context.canvas, propagation.confidence[:, context.focus], candidates[:, context.focus], history
    )
    reading = f"Larger, stronger dots are surer of “{context.focus_name}”. Click one to follow it."
    chart(_with_preview(figure, "confidences", context), name, reading, height)


def candidate_pies(context: PageContext, height: int, name: str) -> None:
    """Before any learning."""
    candidates = context.trial.candidates
    even = uniform_confidence(candidates)
    figure = maps.pie_map(
        context.canvas, even[candidates][None], candidates, context.data.class_names, metrics.clear_winners(even), None
    )
    chart(figure, name, "Each row is a pie, with a slice for each of its candidates.", height)


def belief_pies(context: PageContext, height: int, name: str = "pies") -> None:
    """What the method makes of each row's candidates. UCL's rounds can be played."""
    trial, candidates = context.trial, context.trial.candidates
    has_rounds, belief = method_of(trial.settings).has_stages, beliefs(trial)
    history = trial.stages.propagation.history if has_rounds else belief[candidates][None]
    figure = maps.pie_map(
        context.canvas, history, candidates, context.data.class_names, metrics.clear_winners(belief), context.data.y
    )
    reading = "Each row is a pie of its candidates, and a larger slice is more believed."
    reading += "" if context.data.y is None else " A cross marks a row that ends up wrong."
    reading += " Press Play to start from equal slices." if has_rounds else ""
    chart(_with_preview(figure, "pies", context) if has_rounds else figure, name, reading, height)


def partitions(context: PageContext, height: int, name: str = "partitions") -> None:
    figure = maps.partition_map(context.canvas, context.trial.stages.regions[:, context.focus])
    if context.trial.settings.has_papers_cuts:
        figure = _with_preview(figure, "regions", context)
    strategy = as_strategy(context.trial.settings.partition)
    reading = f"Positive (P) rows are sure of “{context.focus_name}” and negative (N) ones rule it out. "
    reading += "U is in doubt."
    chart(
        figure,
        name,
        reading if strategy is PAPERS_STRATEGY else f"{strategy.title}. {strategy.explanation}",
        height,
    )


def cuts(context: PageContext, height: int) -> None:
    stages, settings, rows = context.trial.stages, context.trial.settings, context.trial.candidates[:, context.focus]
    draggable = (settings.tau_low, settings.tau_high) if settings.has_papers_cuts else None
    figure = charts.confidence_histogram(
        stages.confidence[rows, context.focus], stages.regions[rows, context.focus], draggable
    )
    reading = f"The confidences of this class's candidates; the other {(~rows).sum():,} rows sit at 0. "
    reading += "Drag a cut and watch the map." if draggable else "Colours are the regions that this strategy gives."
    chart(_with_preview(figure, "histogram", context) if draggable else figure, "cuts", reading, height)


def prototypes(
    context: PageContext, height: int, name: str = "prototypes", reading: str | None = None, is_linked: bool = False
) -> None:
    trial = context.trial
    of_class = trial.stages.prototypes.by_class[context.focus]

    def light_up(event: PrototypeClicked) -> None:
        if event.position >= len(of_class):  # clicked on an earlier fit's picture
            return
        kind = REGION_MARKS[Region(of_class.regions[event.position])].title
        title = f"The members of one {kind} prototype of “{context.focus_name}”"
        select_group(Group(title, of_class.members[event.position], is_of_one_fit=True))

    figure = maps.prototype_map(
        replace(context.canvas, is_linked=is_linked),
        trial.stages.regions[:, context.focus],
        of_class,
        trial.settings.alpha,
    )
    figure = _with_preview(figure, "prototypes", context) if reading is None else figure
    usual = (
        f"Each prototype of “{context.focus_name}” stands for some rows; click to see them. Uncertain ones fade with α."
    )
    chart(figure, name, usual if reading is None else reading, height, on_prototype=light_up)


def candidate_sets(context: PageContext, height: int, name: str) -> None:
    is_candidate = context.trial.candidates[:, context.focus]
    if context.data.y is None:
        figure = maps.outcome_map(context.canvas, {"offered": is_candidate}, {}, "not offered")
    else:
        is_true = context.data.y == context.focus
        figure = maps.outcome_map(
            context.canvas,
            {"offered and true": is_candidate & is_true},
            {"offered but false": is_candidate & ~is_true},
            "not offered",
        )
    reading = (
        f"The rows that have “{context.focus_name}” among their candidates. "
        "A learner can't see which of these offers are true."
    )
    chart(figure, name, reading, height)


def top_candidates(context: PageContext, height: int, name: str) -> None:
    trial = context.trial
    figure = maps.class_map(
        context.canvas, metrics.clear_winners(beliefs(trial)), context.data.class_names, context.data.y
    )
    reading = "Each row takes the colour and shape of its most confident candidate."
    if context.data.y is not None:
        reading += " A cross marks a wrong one."
    chart(figure, name, reading, height)


def feature_space(context: PageContext, height: int, name: str = "feature-space") -> None:
    stages, focus = context.trial.stages, context.focus
    key = ("feature plane", *context.trial.with_stages.key, focus)
    points = cached(key, lambda: principal_plane(stages.features.of_class(focus, stages.X)))
    # φ's scale and signs are arbitrary; fixing both keeps the picture still while sliders move.
    signs = np.where(points[stages.confidence[:, focus].argmax()] < 0, -1, 1)
    canvas = replace(
        context.canvas,
        points=signs * points / (np.abs(points).max(axis=0) + 1e-12),
        caption="PCA of φ",
        key=f"{context.canvas.key}-{focus}",
    )
    figure = maps.partition_map(canvas, stages.regions[:, focus])
    figure["layout"]["xaxis"]["range"] = figure["layout"]["yaxis"]["range"] = [-1.1, 1.1]
    count = len(stages.features.centres[focus])
    reading = (
        f"The same rows in φ, their distances to the {count:,} prototypes of “{context.focus_name}”, "
        "flattened by PCA. The classifier learns this class here."
    )
    chart(figure, name, reading, height)


def disambiguation_stat(context: PageContext) -> None:
    confidence, y = context.trial.stages.confidence, context.data.y
    if y is None:
        text.stat(
            "Mean top confidence",
            text.percent(confidence.max(axis=1).mean()),
            "no true labels to check against",
            name="disambiguation",
        )
        return
    share = metrics.disambiguation_accuracy(confidence, y)
    text.stat("Disambiguation accuracy", text.percent(share), "rows whose top candidate is true", name="disambiguation")


def uncertain_stat(context: PageContext) -> None:
    share = metrics.uncertain_share(context.trial.stages.regions, context.trial.candidates)
    n_others = int((context.trial.stages.regions[~context.trial.candidates] == Region.UNCERTAIN).sum())
    detail = "over all classes"
    if n_others:
        detail = f"and {n_others:,} non-candidates are uncertain too"
    elif share < 0.03 and context.trial.settings.has_papers_cuts:
        detail = "so τh, τl and α matter little here"
    text.stat("Uncertain candidates", text.percent(share), detail, name="uncertain")


def prototype_stat(context: PageContext) -> None:
    features = context.trial.stages.features
    counts = [len(centres) for centres in features.centres]
    total = counts[0] if features.is_shared else sum(counts)
    text.stat(
        "Prototypes", f"{total:,}", f"over all classes; {counts[context.focus]:,} for this one", name="prototypes"
    )

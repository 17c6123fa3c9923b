"""The panels that show how one row gets its label."""

from dataclasses import dataclass, replace

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._runtime.lazy import lazy
from ucl.datasets.record import UNKNOWN, row_name
from ucl.figures import classification
from ucl.figures.canvas import Canvas
from ucl.figures.classification import Rays
from ucl.figures.pictures import picture_of
from ucl.figures.style import shortened
from ucl.panels import galleries, picks
from ucl.panels.canvases import pool_canvas
from ucl.panels.choices import Changes
from ucl.panels.outcomes import Outcomes
from ucl.panels.panel import MAP, Step, View, panel
from ucl.panels.pipeline import decisions
from ucl.panels.values import Button, Caption, Chart, Heading, Line, Notice, Row, Value
from ucl.stages.regions import Region
from ucl.trials.live import LiveTrial
from ucl.trials.settings import title_of

ANCHOR = "selection"
_BAR_READING = (
    "These are the features, φ: a bar for each ray. Short bars to P and long ones to N usually speak for a class. "
    "α shrinks all the bars to U alike, so that they count for less."
)
_MOST_SCORES_IN_BRIEF = 4
_BAR_HEIGHT = "clamp(120px, 17vh, 240px)"


@dataclass(eq=False)
class Case:
    """One point before one fitted model."""

    trial: LiveTrial
    trained_on: IntArray
    """The model's training rows, as rows of `canvas`."""
    canvas: Canvas
    features: FloatArray
    place: FloatArray
    truth: int | None = None
    picture: str = ""

    @lazy
    def scores(self) -> FloatArray:
        return self.trial.scores(self.features[None])[0]

    @property
    def winner(self) -> int:
        return int(self.scores.argmax())

    def rays(self, label: int) -> Rays:
        stages = self.trial.stages
        prototypes = stages.prototypes.by_class[label]
        row = stages.in_own_units(self.trial.transform(self.features[None]))
        ends = classification.places_of(prototypes, self.canvas.points[self.trained_on], len(self.features) == 2)
        return Rays(
            ends, prototypes.regions, np.linalg.norm(prototypes.centres - row, axis=1), self.trial.settings.alpha
        )


def classified_row(view: View) -> int:
    """Return the row of the pool that the visitor has picked among the held-out ones, or else the followed one."""
    return int(view.chosen_trial.rows_of_data[view.followed]) if view.item is None else view.item


def case_of(view: View, row: int) -> Case:
    """Where the data has folds, the model is that of the fold in which the row is held out."""
    pool, canvas = view.trial.pool, pool_canvas(view)
    trial, trained_on = view.trial.with_stages.without(row)
    truth = None if pool.y is None or pool.y[row] == UNKNOWN else int(pool.y[row])
    return Case(trial, trained_on, canvas, pool.X[row], canvas.points[row], truth, picture_of(pool, row))


def _verdict(case: Case) -> str:
    names, said = case.trial.data.class_names, f"{title_of(case.trial.settings)} says"
    if case.truth is None:
        return f"{said} “{names[case.winner]}”."
    ending = "which is right" if case.truth == case.winner else f"but it is “{names[case.truth]}”"
    return f"{said} “{names[case.winner]}”, {ending}."


def _rival(view: View, case: Case) -> tuple[int, str]:
    """Return the class to set beside the winner, and why that one."""
    if case.truth is not None and case.truth != case.winner:
        return case.truth, "the true class"
    if view.choices.focus is not None and view.focus != case.winner:
        return view.focus, "the class in focus"
    return int(np.argsort(-case.scores, kind="stable")[1]), "the runner-up"


def _nearest_positive(rays: Rays) -> str:
    distances = rays.distances[rays.regions == Region.POSITIVE]
    return f"Its nearest positive prototype is {distances.min():.2f} away." if len(distances) else ""


def explanation(view: View, case: Case, opening: Value, name: str, on_pick: picks.Handler) -> Value:
    """Show the winner beside its rival, each as rays and as bars, and then the scores."""
    names, rival = case.trial.data.class_names, _rival(view, case)
    sides = {case.winner: "the winner", rival[0]: rival[1]}
    rays = {label: case.rays(label) for label in sides}
    longest = max(each.distances.max() for each in rays.values())
    distortion = "" if len(case.features) == 2 else "The map distorts distances, so a nearer one has a thicker ray."
    columns: list[Value] = []
    for side, (label, role) in zip(("winner", "rival"), sides.items(), strict=True):
        canvas = replace(case.canvas, is_linked=True, focus=label)
        figure = classification.ray_map(canvas, case.place, rays[label], case.picture)
        bars = classification.feature_bars(rays[label], longest)
        about = f"Rays go to the prototypes of “{names[label]}”. {distortion}".strip()
        about_bars = f"{_BAR_READING} {_nearest_positive(rays[label])}"
        columns.append(
            [
                Heading(shortened(names[label], 18), role),
                Chart(figure, "", name=f"{name}-{side}", label=about, on_pick=on_pick),
                Chart(bars, "", name=f"{name}-{side}-features", label=about_bars, height=_BAR_HEIGHT),
            ]
        )
    figure = classification.score_bars(case.scores, names, case.truth)
    height, on_click = 60 + 22 * len(figure["data"][0]["y"]), picks.ignore if on_pick is picks.ignore else picks.select
    scores = Chart(figure, "", label="Each class's score", name=f"{name}-scores", height=height, on_pick=on_click)
    outcome = [opening, Notice(_verdict(case), "verdict"), scores]
    return [Row([*columns, outcome], [5, 5, 4], narrowest=250), Caption("The rays' lengths, as bars, become scores.")]


def _of_row(view: View, row: int, name: str, anchor: str = "") -> Value:
    pool, case = view.trial.pool, case_of(view, row)
    standing = "unseen in training" if view.has_draws else "in the fold that holds it out"
    standing = "a training row" if row in case.trained_on else standing
    opening = [
        Heading(shortened(row_name(pool, row), 40), standing, anchor),
        galleries.of_rows(pool, [row], lambda _: [""], is_large=True) if galleries.can_show(pool) else None,
    ]
    return explanation(view, case, opening, name, picks.of_tested_rows(view.has_draws))


@panel(reads=Step.CLASSIFIER | MAP)
def classified(view: View) -> Value:
    row, trial = classified_row(view), view.trial.with_stages
    outcomes = Outcomes.of(trial, [trial.fold(0)])

    def to_the_next(is_wanted: np.ndarray) -> Changes:
        rows = np.flatnonzero(is_wanted)
        return picks.of_tested_rows(view.has_draws)(
            picks.RowClicked(int(rows[np.searchsorted(rows, row, "right") % len(rows)]))
        )

    kinds = {"A success": outcomes.is_right, "A mistake": outcomes.is_wrong}
    buttons: list[Value] = [Button(label, to_the_next(rows)) for label, rows in kinds.items() if rows.any()]
    return [
        Line([*buttons, Caption("Or click a dot.")]),
        _of_row(view, row, "rays", "" if view.item is None else ANCHOR),
    ]


@panel(reads=Step.CLASSIFIER | MAP)
def item_details(view: View) -> Value:
    """Explain a held-out row that was picked on another page's map."""
    return None if view.item is None else _of_row(view, view.item, "item", ANCHOR)


def rays_features_and_scores(view: View) -> tuple[Chart, Chart, Chart]:
    """Return the winner's rays, over the decision regions if the data has two dimensions, and then its bars."""
    case = case_of(view, classified_row(view))
    rays, names = case.rays(case.winner), view.data.class_names
    canvas, beneath = decisions.regions_and_rows(view) if len(case.features) == 2 else (case.canvas, [])
    figure = classification.ray_map(canvas, case.place, rays, case.picture, beneath)
    bars = classification.feature_bars(rays, rays.distances.max())
    scores = classification.score_bars(case.scores, names, case.truth, _MOST_SCORES_IN_BRIEF)
    reading = f"Rays from one point to the prototypes of “{names[case.winner]}”."
    on_pick = picks.select if beneath else picks.of_tested_rows(view.has_draws)
    return (
        Chart(figure, reading, height="max(220px, var(--height) - 150px)", on_pick=on_pick),
        Chart(bars, "Their lengths are its features, φ.", name="lesson-features", height=120),
        Chart(scores, "Each class's φ gives its score.", name="lesson-scores", height=120),
    )


def in_brief(view: View) -> Value:
    rays, *bars = rays_features_and_scores(view)
    invitation = " Click another point to see its rays." if view.host.is_live else ""
    return [replace(rays, reading=rays.reading + invitation), Row(bars, narrowest=130)]

"""The panels of the prototypes, and of the features that they span."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ucl._formats.words import counted
from ucl._runtime.environment import cached
from ucl.embedding.layouts import principal_plane
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.pictures import picture_of
from ucl.figures.style import REGION_MARKS
from ucl.panels import galleries, picks
from ucl.panels.canvases import training_canvas
from ucl.panels.choices import Changes, Group
from ucl.panels.panel import FOCUS, MAP, Step, panel
from ucl.panels.previews import with_preview
from ucl.panels.values import Caption, Card, Chart, Details, Gallery, Heading, Notice, Stat, Table, Value
from ucl.panels.view import View
from ucl.stages.regions import Region

_MOST_PICTURES_A_REGION = 16


def prototype_chart(view: View, canvas: Canvas, reading: str) -> Chart:
    of_class, focus_name = view.stages.prototypes.by_class[view.focus], view.focus_name

    def light_up_members(pick: picks.Pick) -> Changes:
        if not isinstance(pick, picks.PrototypeClicked):
            return picks.select(pick)
        if pick.position >= len(of_class):  # the click was on an earlier fit's picture
            return {}
        kind = REGION_MARKS[Region(of_class.regions[pick.position])].title
        title = f"The members of one {kind} prototype of “{focus_name}”"
        return picks.select_group(Group(title, of_class.members[pick.position], is_of_one_fit=True))

    figure = maps.prototype_map(canvas, view.regions[:, view.focus], of_class, view.settings.alpha)
    return Chart(with_preview(view, figure, "prototypes"), reading, on_pick=light_up_members)


@panel(reads=Step.FEATURES | MAP)
def prototypes(view: View) -> Chart:
    reading = (
        f"Each prototype of “{view.focus_name}” stands for some rows; click to see them. Uncertain ones fade with α."
    )
    return prototype_chart(view, training_canvas(view), reading)


@panel(reads=Step.PROTOTYPES | FOCUS)
def prototype_count(view: View) -> Stat:
    features = view.stages.features
    counts = [len(centres) for centres in features.centres]
    total = counts[0] if features.is_shared else sum(counts)
    return Stat("Prototypes", f"{total:,}", f"over all classes; {counts[view.focus]:,} for this one", name="prototypes")


@panel(reads=Step.FEATURES | MAP)
def feature_space(view: View) -> Chart:
    stages, focus, canvas = view.stages, view.focus, training_canvas(view)
    key = ("feature plane", *view.trial.with_stages.key, focus)
    points = cached(key, lambda: principal_plane(stages.features.of_class(focus, stages.X)))
    # The scale and the signs of φ's plane are arbitrary. Fixing both keeps the picture still while sliders move.
    signs = np.where(points[stages.confidence[:, focus].argmax()] < 0, -1, 1)
    places = signs * points / (np.abs(points).max(axis=0) + 1e-12)
    canvas = replace(canvas, points=places, caption="PCA of φ", key=f"{canvas.key}-{focus}")
    figure = maps.partition_map(canvas, stages.regions[:, focus])
    figure["layout"]["xaxis"]["range"] = figure["layout"]["yaxis"]["range"] = [-1.1, 1.1]
    reading = (
        f"The same rows in φ, their distances to the {len(stages.features.centres[focus]):,} prototypes of "
        f"“{view.focus_name}”, flattened by PCA. The classifier learns this class here."
    )
    return Chart(figure, reading)


@panel(reads=Step.PROTOTYPES | FOCUS)
def prototype_pictures(view: View) -> Value:
    """Show a line of pictures for each region, the largest clusters first."""
    data = view.data
    if not galleries.can_show(data):
        return None
    of_class = view.stages.prototypes.by_class[view.focus]
    shows_means = data.images is not None and data.images.ndim == 3  # the mean of colour photos is a blur

    def card(position: int) -> Card:
        members = of_class.members[position]
        nearest = members[np.linalg.norm(view.trial.X[members] - of_class.centres[position], axis=1).argmin()]
        picture = picture_of(data, members if shows_means else nearest)
        return Card(picture, galleries.words_of(data, nearest), [counted(len(members), "row")])

    lines: list[Value] = []
    for region, mark in reversed(REGION_MARKS.items()):
        found = sorted(np.flatnonzero(of_class.regions == region).tolist(), key=lambda at: -len(of_class.members[at]))
        if found:
            part = f"the largest {_MOST_PICTURES_A_REGION}" if len(found) > _MOST_PICTURES_A_REGION else ""
            lines.append(Heading(f"{counted(len(found), f'{mark.title} prototype')} of “{view.focus_name}”", part))
            lines.append(Gallery(list(map(card, found[:_MOST_PICTURES_A_REGION]))))
    how = "Each is the mean of its members' pictures." if shows_means else "Each is shown by its most central member."
    return [lines, Caption(how)]


@panel(reads=Step.FEATURES | FOCUS)
def prototype_table(view: View) -> Value:
    rows = [
        {
            "Region": REGION_MARKS[region].title.capitalize(),
            "Rows": len(clusters.rows),
            "Prototypes": len(clusters.centres),
            "Members of each": f"{clusters.sizes.min():,} to {clusters.sizes.max():,}",
            "Weight in φ": f"α = {view.settings.alpha:g}" if region == Region.UNCERTAIN else "1",
        }
        for region, clusters in view.stages.prototypes.by_class[view.focus].clusters.items()
    ]
    caption = (
        "A prototype is its cluster's mean among the features. "
        "A mean has no place of its own on a UMAP map, so a member stands in."
    )
    return [Table(pd.DataFrame(rows)), Caption(caption), fit_notes(view, view.stages.notes)]


def fit_notes(view: View, notes: Sequence[str]) -> Value:
    """Say what makes the fit costly, and how it departed from the paper's method."""
    settings = view.trial.settings
    warning = "τl = 0 makes every non-candidate uncertain, which multiplies the prototypes and the time of a fit."
    return [
        Notice(warning, "warning") if settings.tau_low == 0 and settings.has_papers_cuts else None,
        Details("Shortcuts that keep this fit quick", " ".join(dict.fromkeys(notes))) if notes else None,
    ]

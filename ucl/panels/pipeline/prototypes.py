"""The panels of the prototypes, and of the features that they span."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import IntArray
from ucl._runtime.environment import cached
from ucl.datasets.record import Dataset, row_name
from ucl.embedding.layouts import principal_plane
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.pictures import picture_of, strip_of
from ucl.figures.style import REGION_MARKS, shortened
from ucl.panels import galleries, picks
from ucl.panels.canvases import example_canvas, training_canvas
from ucl.panels.choices import Changes, Group
from ucl.panels.panel import FOCUS, FOLLOWED, MAP, Step, View, panel
from ucl.panels.phrases import first_few
from ucl.panels.previews import with_preview
from ucl.panels.values import Caption, Card, Chart, Details, Gallery, Heading, Notice, Stat, Value
from ucl.stages.regions import Region

_MOST_PICTURES_A_REGION = 16
_MOST_MEMBERS = 6


def prototype_chart(view: View, canvas: Canvas, reading: str, pictures: Mapping[int, str] | None = None) -> Chart:
    of_class, focus_name = view.stages.prototypes.by_class[view.focus], view.focus_name

    def light_up_members(pick: picks.Pick) -> Changes:
        if not isinstance(pick, picks.PrototypeClicked):
            return picks.select(pick)
        if pick.position >= len(of_class):  # the click was on an earlier fit's picture
            return {}
        kind = REGION_MARKS[Region(of_class.regions[pick.position])].title
        title = f"The members of one {kind} prototype of “{focus_name}”"
        return picks.select_group(Group(title, of_class.members[pick.position], is_of_one_fit=True))

    figure = maps.prototype_map(canvas, view.regions[:, view.focus], of_class, view.settings.alpha, pictures)
    return Chart(with_preview(view, figure, "prototypes"), reading, on_pick=light_up_members)


@panel(reads=Step.FEATURES | FOLLOWED)
def prototypes(view: View, has_caption: bool = True) -> Chart:
    reading = f"Each prototype of “{view.focus_name}” stands for some rows. Uncertain ones fade with α."
    chart = prototype_chart(view, example_canvas(view), reading)
    return chart if has_caption else chart.without_caption()


class _Cluster(NamedTuple):
    position: int
    members: IntArray
    """The most central first."""
    picture: str


def _shows_means(data: Dataset) -> bool:
    """Only grey pictures are averaged, since the mean of colour photos is a blur."""
    return data.images is not None and data.images.ndim == 3


def _largest_clusters(view: View) -> dict[Region, list[_Cluster]]:
    """Return some of each region's clusters, P's first."""
    data, of_class = view.data, view.stages.prototypes.by_class[view.focus]
    members, centres, regions = of_class.members, of_class.centres, of_class.regions

    def cluster(position: int) -> _Cluster:
        rows = members[position]
        rows = rows[np.argsort(np.linalg.norm(view.stages.X[rows] - centres[position], axis=1), kind="stable")]
        return _Cluster(position, rows, picture_of(data, rows if _shows_means(data) else rows[0]))

    by_size = sorted(range(len(members)), key=lambda position: -len(members[position]))
    found = {region: [at for at in by_size if regions[at] == region] for region in reversed(REGION_MARKS)}
    return {region: list(map(cluster, each[:_MOST_PICTURES_A_REGION])) for region, each in found.items() if each}


@panel(reads=Step.FEATURES | FOLLOWED)
def clusters(view: View) -> Chart:
    pictures = {each.position: each.picture for of_region in _largest_clusters(view).values() for each in of_region}
    reading = (
        f"Spokes join each prototype of “{view.focus_name}” to its members; click one to see them. "
        "A larger ρ splits the clusters, and uncertain prototypes fade with α. "
        "A prototype is its cluster's mean, which has no place of its own on a UMAP map, so a member stands in."
    )
    canvas = replace(example_canvas(view), neighbours={}, sample_picture="")
    chart = prototype_chart(view, canvas, "Click a prototype to see its rows.", pictures)
    return replace(chart, label=reading, name="prototypes")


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
    places = signs * points / ((np.abs(points) / [1, 0.65]).max() + 1e-12)
    canvas = replace(canvas, points=places, caption="PCA of φ", key=f"{canvas.key}-{focus}", names=())
    figure = maps.partition_map(canvas, stages.regions[:, focus])
    figure["layout"]["xaxis"]["range"], figure["layout"]["yaxis"]["range"] = [-1.1, 1.1], [-0.7, 0.7]
    figure["layout"]["yaxis"]["scaleratio"] = 1
    reading = (
        f"The same rows in φ, their distances to the {counted(len(stages.features.centres[focus]), 'prototype')} of "
        f"“{view.focus_name}”, flattened by PCA. The classifier learns this class here."
    )
    return Chart(figure, reading)


@panel(reads=Step.PROTOTYPES | FOCUS)
def prototype_pictures(view: View) -> Value:
    """Show each prototype beside its members, the largest clusters first."""
    data, kinds = view.data, view.stages.prototypes.by_class[view.focus].regions

    def card(cluster: _Cluster) -> Card:
        shown, size = cluster.members[:_MOST_MEMBERS], counted(len(cluster.members), "row")
        names = first_few([shortened(row_name(data, row)) for row in shown[1:]], 2)
        lines = [f"×{len(cluster.members):,}"] if data.images is not None else [size, names]
        return Card(cluster.picture, galleries.words_of(data, shown[0]), lines, members=strip_of(data, shown))

    lines: list[Value] = []
    for region, largest in _largest_clusters(view).items():
        n_prototypes = int((kinds == region).sum())
        part = f"the largest {len(largest)}" if n_prototypes > len(largest) else ""
        lines.append(Heading(counted(n_prototypes, f"{REGION_MARKS[region].title} prototype"), part))
        lines.append(Gallery(list(map(card, largest)), "clusters"))
    how = "the mean of its members' pictures" if _shows_means(data) else "shown by its most central member"
    return [
        lines,
        Caption(f"Each prototype is {how}, with some members beside it."),
        fit_notes(view, view.stages.notes),
    ]


def fit_notes(view: View, notes: Sequence[str]) -> Value:
    """Say what makes the fit costly, and how it departed from the paper's method."""
    settings = view.trial.settings
    warning = "τl = 0 makes every non-candidate uncertain, which multiplies the prototypes and the time of a fit."
    return [
        Notice(warning, "warning") if settings.tau_low == 0 and settings.has_papers_cuts else None,
        Details("Shortcuts that keep this fit quick", list(map(Caption, dict.fromkeys(notes)))) if notes else None,
    ]

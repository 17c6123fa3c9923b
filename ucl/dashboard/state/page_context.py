"""What a page draws from: the trial for the current settings, and the map that its rows are drawn on."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ucl._numerics.arrays import FloatArray
from ucl._runtime.context import cached
from ucl._runtime.lazy import lazy
from ucl.dashboard.state.records import Group
from ucl.dashboard.state.session import session
from ucl.datasets.catalog import CATALOG
from ucl.datasets.downloads import cache_directory
from ucl.datasets.record import Dataset, content_key
from ucl.embedding.layouts import Layout, Layouts, layout_key
from ucl.experiments.trials.trial import Trial
from ucl.figures.canvas import Canvas, describe_rows


@cache
def layouts() -> Layouts:
    return Layouts(cache_directory() / "layouts")


def lay_out(data: Dataset, X: FloatArray, preprocessing: str, is_private: bool) -> Layout:
    key = cached(("layout key", content_key(data), preprocessing), lambda: layout_key(data.X, preprocessing))
    layout = layouts().get(data.X, X, key, is_private)
    if layout.is_pending:
        session().ticker.watch(lambda: layouts().is_pending(key), seen=True)
    return layout


def canvas_for(data: Dataset, layout: Layout) -> Canvas:
    caption = f"{layout.title} until UMAP is ready" if layout.is_pending else layout.title
    return Canvas(layout.points, layout.key, caption, cached(("hover", content_key(data)), lambda: describe_rows(data)))


@dataclass
class PageContext:
    trial: Trial

    @property
    def data(self) -> Dataset:
        return self.trial.data

    @lazy
    def focus(self) -> int:
        """The class in focus: the chosen one, or the one with most candidates."""
        chosen = session().view.focus
        is_valid = chosen is not None and chosen < len(self.data.class_names)
        return chosen if chosen is not None and is_valid else int(self.trial.candidates.sum(axis=0).argmax())

    @property
    def focus_name(self) -> str:
        return self.data.class_names[self.focus]

    @lazy
    def sample(self) -> int | None:
        row = session().view.sample
        return row if row is not None and row < len(self.data.X) else None

    @lazy
    def group(self) -> Group | None:
        group = session().group
        return group if group is not None and len(group.rows) and group.rows.max() < len(self.data.X) else None

    @lazy
    def canvas(self) -> Canvas:
        trial = self.trial
        layout = lay_out(self.data, trial.X, trial.preprocessing, is_private=trial.settings.dataset not in CATALOG)
        canvas = canvas_for(self.data, layout)
        if self.group is not None:
            canvas = replace(canvas, group=np.isin(np.arange(len(trial.X)), self.group.rows))
        if self.sample is not None:
            near, weights = trial.stages.graph.neighbours[self.sample], trial.stages.graph.weights[self.sample]
            canvas = replace(
                canvas, sample=self.sample, neighbours=dict(zip(near.tolist(), weights.tolist(), strict=True))
            )
        return canvas


def current() -> PageContext:
    """For the pages that are drawn only while the chosen dataset can be shown."""
    context = session().context
    assert context is not None
    return context

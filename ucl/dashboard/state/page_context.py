"""What a page draws from: the trial for the current settings, and the map that its rows are drawn on."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._runtime.environment import cached
from ucl._runtime.lazy import lazy
from ucl.dashboard import sheets
from ucl.dashboard.state.drawing import drawing
from ucl.dashboard.state.records import Group
from ucl.dashboard.state.session import session
from ucl.datasets.catalog import CATALOG
from ucl.datasets.downloads import cache_directory
from ucl.datasets.record import Dataset, content_key
from ucl.embedding.layout_store import Layouts
from ucl.embedding.layouts import Layout, layout_key
from ucl.experiments.setup.methods import method_of
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.trials.trial import Trial
from ucl.figures.canvas import Canvas, describe_rows
from ucl.figures.pictures import sheet_shape

_MOST_TABLE_ROWS, _MOST_TABLE_CANDIDATES = 2000, 12_000


@cache
def layouts() -> Layouts:
    return Layouts(cache_directory() / "layouts")


def lay_out(data: Dataset, X: FloatArray, preprocessing: str, is_private: bool) -> Layout:
    key = cached(("layout key", content_key(data), preprocessing), lambda: layout_key(data.X, preprocessing))
    layout = layouts().get(data.X, X, key, session().token if is_private else None)
    if layout.is_pending:
        drawing().ticker.watch(lambda: layouts().is_pending(key), seen=True)  # all maps change, and not one part
    return layout


def canvas_for(data: Dataset, layout: Layout) -> Canvas:
    caption = f"{layout.title} until UMAP is ready" if layout.is_pending else layout.title
    return Canvas(layout.points, layout.key, caption, cached(("hover", content_key(data)), lambda: describe_rows(data)))


@dataclass
class PageContext:
    trial: Trial
    fixed_focus: int | None = None
    has_same_rows: bool = True
    """Whether the visitor's selection, which is by row number, means anything here."""
    follows_sliders: bool = True

    def showing(self, trial: Trial) -> "PageContext":
        """The same view of other settings."""
        return PageContext(trial, self.focus, len(trial.data.X) == len(self.data.X))

    @property
    def data(self) -> Dataset:
        return self.trial.data

    @lazy
    def focus(self) -> int:
        """The class in focus: the chosen one, or the one with most candidates."""
        chosen = drawing().snapshot.view.focus if self.fixed_focus is None else self.fixed_focus
        is_valid = chosen is not None and chosen < len(self.data.class_names)
        return chosen if chosen is not None and is_valid else int(self.trial.candidates.sum(axis=0).argmax())

    @property
    def focus_name(self) -> str:
        return self.data.class_names[self.focus]

    @lazy
    def sample(self) -> int | None:
        row = drawing().snapshot.view.sample if self.has_same_rows else None
        return row if row is not None and row < len(self.data.X) else None

    @lazy
    def group(self) -> Group | None:
        group = drawing().snapshot.group
        if group is None or not self.has_same_rows or not len(group.rows):
            return None
        return group if group.rows.max() < len((self.trial.pool if group.is_held_out else self.data).X) else None

    @property
    def is_drawn(self) -> bool:
        return self.trial.splitting is Splitting.DRAWS

    @property
    def table_key(self) -> str:
        """Names the neighbour table from which the browser can redraw the confidences; empty if that is too large."""
        trial = self.trial
        is_small = len(self.data.X) <= _MOST_TABLE_ROWS and trial.candidates.sum() <= _MOST_TABLE_CANDIDATES
        return f"{content_key(self.data)}-{trial.preprocessing}-{trial.settings.solver}" if is_small else ""

    @lazy
    def _layout(self) -> Layout:
        """Of the whole pool, so that the map stays the same whichever rows are drawn."""
        trial = self.trial
        is_private = trial.settings.dataset not in CATALOG
        return lay_out(trial.pool, trial.preprocessed(trial.pool), trial.preprocessing, is_private)

    def _with_pictures(self, canvas: Canvas, rows_of_pool: IntArray) -> Canvas:
        pool = self.trial.pool
        if pool.images is None or canvas.hover is None:
            return canvas
        sheet = {"name": sheets.offer(pool.images, content_key(pool))} | sheet_shape(pool.images)._asdict()
        return replace(canvas, sheet=sheet, tiles=rows_of_pool)

    @lazy
    def held_out_canvas(self) -> Canvas:
        """For all the rows that are ever tested."""
        if not self.is_drawn:
            return self.canvas
        canvas = self._with_pictures(canvas_for(self.trial.pool, self._layout), np.arange(len(self.trial.pool.X)))
        if self.group is not None and self.group.is_held_out:
            canvas = replace(canvas, group=np.isin(np.arange(len(canvas.points)), self.group.rows))
        return canvas

    @lazy
    def canvas(self) -> Canvas:
        """For the rows that the stages work on."""
        trial, layout = self.trial, self._layout
        rows = trial.folds[0][0] if self.is_drawn else np.arange(len(self.data.X))
        canvas = self._with_pictures(canvas_for(self.data, replace(layout, points=layout.points[rows])), rows)
        if self.group is not None and not self.group.is_held_out:
            canvas = replace(canvas, group=np.isin(np.arange(len(trial.X)), self.group.rows))
        if self.sample is not None and method_of(trial.with_stages.settings).has_stages:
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

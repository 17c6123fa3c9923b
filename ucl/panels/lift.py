"""The panels of LIFT, on multi-label data: one label's prototypes, and the held-out metrics."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._formats.tables import Column, Columns
from ucl._numerics.sampling import sample_rows
from ucl._runtime.environment import cached
from ucl._runtime.jobs import Job
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import Dataset, content_key, take_rows
from ucl.figures.maps import prototype_map
from ucl.panels import picks, progress
from ucl.panels.canvases import canvas_of, lay_out
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import View, panel
from ucl.panels.values import Caption, Captioned, Chart, Notice, Value, table_to_keep
from ucl.stages.regions import Region
from ucl.trials import multilabel
from ucl.trials.preparation import LIVE_ROWS, SUBSAMPLE_ROWS, load_built_in, make_folds
from ucl.trials.settings import UPLOAD
from ucl.trials.specs import DataSpec

_LIFT = frozenset({"lift_dataset", "multi_label_upload", "lift_ratio", "seed"})


def dataset_menu(view: View) -> Menu:
    titles = {name: entry.title for name, entry in CATALOG.items() if entry.is_multi_label}
    if (upload := view.choices.multi_label_upload) is not None:
        titles[UPLOAD] = upload.name
    return menu(view, "Multi-label data", "lift_dataset", titles)


def _source(view: View) -> Dataset:
    name, upload = dataset_menu(view).chosen, view.choices.multi_label_upload
    return upload.read() if upload and name == UPLOAD else load_built_in(DataSpec(name), view.settings.seed)


def _data(view: View) -> Dataset:
    source, seed = _source(view), view.settings.seed
    if len(source.X) <= LIVE_ROWS:
        return source
    rows = sample_rows(len(source.X), SUBSAMPLE_ROWS, seed)
    return cached(("subsample", content_key(source), seed), lambda: take_rows(source, rows))


def label_menu(view: View) -> Menu:
    return menu(view, "Label", "lift_label", dict(enumerate(_source(view).class_names)))


@panel(reads=_LIFT | {"lift_label"})
def lift(view: View) -> Value:
    data, label, n_rows = _data(view), label_menu(view).chosen, len(_source(view).X)
    assert data.label_sets is not None
    (X,) = multilabel.scale_to_unit_range(data.X)
    regions = np.where(data.label_sets[:, label], Region.POSITIVE, Region.NEGATIVE)
    canvas = canvas_of(data, lay_out(view, data, X, "unit-range", is_private=dataset_menu(view).chosen == UPLOAD))
    prototypes = multilabel.prototypes_of_label(data, label, view.choices.lift_ratio, view.settings.seed)
    reading = (
        "Rows with the label (P) and without it (N) are clustered apart. "
        "The distances to these prototypes are the label's features."
    )
    about = f"{data.name}, “{data.class_names[label]}”, r = {view.choices.lift_ratio:g}, seed {view.settings.seed}"
    return [
        Notice(f"Subsample: you are exploring {len(data.X):,} of {n_rows:,} rows.") if len(data.X) < n_rows else None,
        Captioned(about, [Chart(prototype_map(canvas, regions, prototypes, alpha=1), reading, on_pick=picks.ignore)]),
    ]


@panel(reads=_LIFT | {"n_folds"})
def lift_metrics(view: View) -> Value:
    data, ratio, seed, n_folds = _data(view), view.choices.lift_ratio, view.settings.seed, view.settings.n_folds
    signature, total = (content_key(data), ratio, seed, n_folds), len(make_folds(data, n_folds, seed))
    if request := progress.request_if_costly(view, "lift", signature, total * multilabel.estimate_seconds(data)):
        return request
    folds = multilabel.cross_validate_lift(data, ratio, n_folds, seed)
    so_far = progress.follow(view, Job("lift", signature, folds, total))
    status = progress.status(view, so_far, "folds")
    if not so_far.results:
        return status
    caption = Caption("Binary relevance is the same linear SVM on the plain features.")
    about = f"{data.name}, r = {ratio:g}, seed {seed}: {len(so_far.results)} of {total} folds."
    table = table_to_keep(_table(so_far.results), "lift")
    return [status, Captioned(about if so_far.is_complete else f"Unfinished. {about}", [table]), caption]


def _table(folds: Sequence[multilabel.LiftFold]) -> Columns:
    def column(title: str, results: list[multilabel.MultiLabelMetrics]) -> Column:
        table = pd.DataFrame(results)[list(multilabel.METRIC_TITLES)]
        return Column(title, table.mean(), spread=table.std(), spread_title="standard deviation")

    return [
        Column("Metric", list(multilabel.METRIC_TITLES.values())),
        column("LIFT", [fold.lift for fold in folds]),
        column("Binary relevance", [fold.binary_relevance for fold in folds]),
    ]

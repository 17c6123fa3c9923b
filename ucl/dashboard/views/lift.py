"""The LIFT page's sections: its multi-label data, one label's prototypes, and the held-out metrics."""

import numpy as np

from ucl._numerics.sampling import sample_rows
from ucl.dashboard.state.page_context import canvas_for, lay_out
from ucl.dashboard.state.session import session
from ucl.dashboard.views import sources
from ucl.dashboard.widgets import controls, progress, text
from ucl.dashboard.widgets.chart import chart
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import Dataset, content_key, take_rows
from ucl.experiments.setup.preparation import LIVE_ROWS, SUBSAMPLE_ROWS, make_folds
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.experiments.trials import multilabel
from ucl.export.reports import multilabel_table
from ucl.figures.maps import prototype_map
from ucl.stages.regions import Region


def choose_dataset() -> str:
    titles = {name: entry.title for name, entry in CATALOG.items() if entry.is_multi_label}
    if (upload := session().workspace.multi_label_upload) is not None:
        titles[UPLOAD] = upload.name
    binding = controls.selector("lift_dataset")
    return controls.select("Multi-label data", titles, binding, help="Upload your own on the Data page.")


def load(name: str) -> Dataset | None:
    """A subsample if it is large; None, under an offer to download it, if it is not on this machine."""
    seed, upload = session().settings.seed, session().workspace.multi_label_upload
    if name == UPLOAD and upload is not None:
        data = sources.data_of(upload)
    elif sources.is_at_hand(name):
        data = sources.load(Settings(dataset=name, seed=seed))
    else:
        sources.offer_download(name)
        return None
    if len(data.X) <= LIVE_ROWS:
        return data
    text.notice(f"Subsample: you are exploring {SUBSAMPLE_ROWS:,} of {len(data.X):,} rows.")
    return take_rows(data, sample_rows(len(data.X), SUBSAMPLE_ROWS, seed))


def show_map(data: Dataset, label: int, ratio: float, is_private: bool) -> None:
    assert data.label_sets is not None
    (X,), marks = multilabel.scale_to_unit_range(data.X), data.label_sets[:, label]
    canvas = canvas_for(data, lay_out(data, X, "unit-range", is_private))
    prototypes = multilabel.prototypes_of_label(data, label, ratio, session().settings.seed)
    figure = prototype_map(canvas, np.where(marks, Region.POSITIVE, Region.NEGATIVE), prototypes, alpha=1)
    reading = (
        "Rows with the label (P) and without it (N) are clustered apart. "
        "The distances to these prototypes are the label's features."
    )
    chart(figure, "lift", reading, 430, selects_rows=False)


def show_metrics(data: Dataset, ratio: float) -> None:
    seed, n_folds = session().settings.seed, session().settings.n_folds
    signature, total = (content_key(data), ratio, seed, n_folds), len(make_folds(data, n_folds, seed))
    if not progress.is_approved("lift", signature, total * multilabel.estimate_seconds(data)):
        return
    job = progress.start("lift", signature, lambda: multilabel.cross_validate_lift(data, ratio, n_folds, seed), total)
    progress.show(job, "folds")
    if job.results:
        text.table(multilabel_table(job.results[:]), "lift")
        text.caption("Binary relevance is the same linear SVM on the plain features.")

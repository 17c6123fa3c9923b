"""The dataset that the settings name, downloaded on request."""

import streamlit as st

from ucl._runtime.environment import cached, checkpoint
from ucl.dashboard.state.address import DRAWING
from ucl.dashboard.state.session import session
from ucl.dashboard.state.workspace import Upload
from ucl.dashboard.widgets import progress, text
from ucl.datasets.catalog import CATALOG
from ucl.datasets.downloads import download
from ucl.datasets.drawing import as_dataset
from ucl.datasets.record import Dataset
from ucl.experiments.setup.preparation import load_built_in
from ucl.experiments.setup.settings import UPLOAD, Settings


def title_of(name: str) -> str:
    if name in CATALOG:
        return CATALOG[name].title
    upload = session().workspace.upload
    return upload.name if upload and name == UPLOAD else "Your drawing" if name == DRAWING else name


def load(settings: Settings, upload: Upload | None = None, drawing: str = "") -> Dataset:
    """`upload` and `drawing` stand in for the visitor's latest."""
    if settings.dataset == DRAWING:
        return drawn(drawing or session().view.drawing)
    upload = upload or session().workspace.upload
    return data_of(upload) if settings.dataset == UPLOAD and upload is not None else load_built_in(settings)


def drawn(code: str) -> Dataset:
    return cached(("drawing", code), lambda: as_dataset(code))


def data_of(upload: Upload) -> Dataset:
    """After a long absence or a restart, it is read again from the stored file."""
    if upload.data is not None:
        return upload.data
    with st.spinner("Opening your file"):
        return session().workspace.data_of(upload)


def is_at_hand(name: str) -> bool:
    return name not in CATALOG or not CATALOG[name].missing


def offer_download(name: str) -> None:
    entry, jobs = CATALOG[name], session().jobs
    remotes = entry.missing

    def report(received: int, total: int) -> None:
        checkpoint(f"{received / 1e6:.1f} MB received", received / total if total else 0)

    def start() -> None:
        steps = (download(remote, report) for remote in remotes)
        jobs.ensure("download", name, lambda: steps, len(remotes), outlives_moves=True)

    text.heading(f"{entry.title} is not on this machine yet")
    text.paragraph(entry.about)
    job = jobs.find("download", name)
    if job is None or job.is_complete:
        jobs.forget("download")
        st.button("Download", type="primary", on_click=start)
    else:
        progress.show(progress.watch(job, shows_progress=True), "files", job.progress[1], job.progress[0])
    for remote in remotes:
        text.caption(f"Offline? {remote.manual_steps}")

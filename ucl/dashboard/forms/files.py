"""Taking a visitor's file: choosing it, finding room for it, and reading it in a worker."""

import io
import zipfile
from collections.abc import Callable, Hashable, Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st

from ucl._runtime.environment import offload
from ucl._runtime.jobs import Job, State, Urgency
from ucl.dashboard import streamlit_internals
from ucl.dashboard.background.budget import UPLOAD_BYTES, describe_bytes
from ucl.dashboard.state import visitors
from ucl.dashboard.state.offered_file import OfferedFile
from ucl.dashboard.state.session import session
from ucl.dashboard.state.storage.memory import Memory
from ucl.dashboard.widgets import page
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.formats import DATA_SUFFIXES, FORMATS
from ucl.datasets.readers.options import ReadOptions
from ucl.datasets.record import Dataset
from ucl.panels import progress
from ucl.panels.choices import Choices, OwnData
from ucl.panels.own_data.dataset import reading_status

Reading = Job[Dataset | DatasetError]
"""A refusal is its result, and not its error."""


def file_input(place: str, label: str, receive: Callable[[OfferedFile], None]) -> None:
    """The input is emptied after each choice, so that it never names a file other than the one in use."""
    count_key = f"{place}-files-chosen"
    key = f"{place}-file-{st.session_state.get(count_key, 0)}"

    def take() -> None:
        if files := st.session_state.get(key):
            st.session_state[count_key] = st.session_state.get(count_key, 0) + 1
            receive(_as_one_file(files))
            streamlit_internals.release_uploads(files)

    explanation = (
        f"{FORMATS}; or a zip with a folder of pictures or texts for each class. Choose a table together with its "
        "pictures or its XML. Only you see it."
    )
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, help=explanation)


def _as_one_file(files: Sequence[Any]) -> OfferedFile:
    """Several files that are chosen together, such as a table and its pictures, are put in a zip."""
    if len(files) == 1:
        return OfferedFile(_name_of(files[0]), files[0].getvalue())
    by_name = {_name_of(file): file for file in files}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, file in sorted(by_name.items()):
            archive.writestr(zipfile.ZipInfo(name), file.getvalue())
    table = next((name for name in by_name if name.lower().endswith(DATA_SUFFIXES)), "files")
    return OfferedFile(f"{PurePath(table).stem}.zip", packed.getvalue())


def _name_of(file: Any) -> str:
    """A browser's form sends a quote in a file's name as %22."""
    return PurePath(file.name.replace("%22", '"')).name


def refuse_without_room(offered: OfferedFile, data: Dataset | None = None) -> bool:
    """Refuse the file if all visitors' files, and its `data`, are past the budget. Return whether it was refused."""
    everyone = visitors.everyone()
    uploads = {upload for visitor in everyone for upload in visitor.workspace.uploads}
    for upload in uploads - {upload for visitor in everyone for upload in _uploads_in_use(visitor.choices)}:
        upload.data = None  # it is read again when it is next opened
    stores = {visitor.workspace.store for visitor in everyone}
    files = [file for visitor in everyone for file in (visitor.offered_file, visitor.new_rows_file) if file]
    held = sum(_bytes_of(upload.data) for upload in uploads)
    held += sum(len(content) for store in stores if isinstance(store, Memory) for content in store.files.values())
    if held + sum(len(file.content) for file in files) + _bytes_of(data) <= UPLOAD_BYTES:
        return False
    offered.content = b""
    offered.error = (
        f"The server keeps at most {describe_bytes(UPLOAD_BYTES)} of visitors' files, and has no room for this one. "
        "Upload it again later, or start the server with a larger UCL_MEMORY_GB."
    )
    return True


def _uploads_in_use(choices: Choices) -> list[OwnData | None]:
    return [choices.upload, choices.multi_label_upload, *(pin.upload for pin in choices.pins)]


def _bytes_of(data: Dataset | None) -> int:
    return 0 if data is None else data.X.nbytes + (0 if data.images is None else data.images.nbytes)


def read(offered: OfferedFile, options: dict[str, Any], like: Dataset | None = None) -> Dataset | DatasetError:
    try:
        return offload(reading(offered.content, offered.name, ReadOptions(**options, has_spare_roles=True), like))
    except DatasetError as error:
        return error


def start_reading(name: str, signature: Hashable, read_file: Callable[[], Dataset | DatasetError]) -> Reading:
    """Return the job that reads a file, which may have been started before."""
    visitor = session()
    visitor.workplace.is_private = True
    return visitor.jobs.ensure(Job(name, signature, progress.once(read_file), 1, Urgency.PAGE, outlives_moves=True))


def await_reading(job: Reading) -> State:
    """Show the job's progress unless it is complete, and lay the page out again when its state changes."""
    state, _ = page.read(lambda view: view.watch(lambda: (job.state, job.is_discarded)))
    if state is not State.COMPLETE:
        page.show(reading_status, job, name=f"reading-{job.name}")
    return state

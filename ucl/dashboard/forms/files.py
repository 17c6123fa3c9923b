"""Taking a visitor's file: choosing it, finding room for it, reading it in a worker, and correcting how it is read."""

import io
import zipfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st

from ucl._runtime.environment import offload
from ucl._runtime.jobs import Job, State, Urgency
from ucl.dashboard import streamlit_internals
from ucl.dashboard.background.budget import UPLOAD_BYTES, describe_bytes
from ucl.dashboard.state import visitors
from ucl.dashboard.state.session import OfferedFile, session
from ucl.dashboard.state.storage.database import Memory
from ucl.dashboard.widgets import controls, page
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.formats import DATA_SUFFIXES, FORMATS
from ucl.datasets.readers.label_text import groups_text, parse_groups
from ucl.datasets.readers.options import SEPARATORS, Question, ReadOptions, Role, with_reply
from ucl.datasets.record import Dataset
from ucl.panels import progress
from ucl.panels.choices import Choices, OwnData
from ucl.panels.own_data.dataset import reading_status
from ucl.panels.values import Caption

Reading = Job[Dataset | DatasetError]
"""A refusal is its result, and not its error."""
_ROLE_TITLES = {
    Role.FEATURE: "Feature (number)",
    Role.CATEGORY: "Feature (category)",
    Role.VECTOR: "Features (a vector)",
    Role.TEXT: "Features (from text)",
    Role.CANDIDATES: "Candidate sets",
    Role.CANDIDATE_FLAG: "One class's candidates (0/1)",
    Role.VOTE: "Votes",
    Role.VOTE_COUNT: "One class's number of votes",
    Role.ITEM_VOTES: "One item's votes, as in a survey",
    Role.LABEL: "True label",
    Role.LABEL_FLAG: "One of several true labels (0/1)",
    Role.NAME: "Row name",
    Role.ITEM: "The item that a vote is for",
    Role.ANNOTATOR: "Who voted",
    Role.STATUS: "Whether a vote counts",
    Role.IMAGE: "Picture, or its path",
    Role.REMARK: "Text to show",
    Role.FOLD: "Test fold",
    Role.CHECKED: "Checked mark",
    Role.IGNORE: "Ignore",
}
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "decimal": ("Decimal mark", {None: "Detect", ".": "Point (1.5)", ",": "Comma (1,5)"}),
    "header": ("First row", {None: "Detect", True: "Headings", False: "Data"}),
    "separator": ("Between cells", {None: "Detect"} | {mark: name.capitalize() for mark, name in SEPARATORS.items()}),
}
_COLUMNS_A_PAGE = 12
Options = dict[str, Any]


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


def show_replies(question: Question, offered: OfferedFile, read_again: Callable[[Options], None]) -> None:
    for place, (title, reply) in enumerate(question.replies.items()):
        label = controls.as_markdown(title)
        key = f"reply-{offered.attempt}-{place}"
        options = with_reply(offered.options, reply)
        st.button(label, key, on_click=read_again, args=(options,), type="secondary" if place else "primary")


def show_corrections(
    key: str, roles: Mapping[str, str], options: Options, read_again: Callable[[Options], None], has_labels: bool = True
) -> None:
    """A form, so that two columns can swap roles in one step. `key` must be new for each reading."""
    columns = list(roles)
    if len(columns) > _COLUMNS_A_PAGE:
        unusual = [column for column in columns if roles[column] != Role.FEATURE][:_COLUMNS_A_PAGE]
        columns = st.multiselect("Columns to correct", columns, unusual, key=f"columns-{key}")
    role_keys = {column: f"role-{key}-{list(roles).index(column)}" for column in columns}
    with st.form(f"corrections-{key}", border=False):
        _role_selects(role_keys, roles)
        option_keys = _option_inputs(key, options, has_labels)
        st.form_submit_button(
            "Read it again", on_click=_submit, args=(roles, options, role_keys, option_keys, read_again)
        )


def _role_selects(role_keys: dict[str, str], roles: Mapping[str, str]) -> None:
    grid, every_role = st.columns(4), list(Role)
    for index, (column, key) in enumerate(role_keys.items()):
        with grid[index % 4], st.container(gap="xxsmall"):
            page.write(Caption(column))
            chosen, label = every_role.index(Role(roles[column])), f"Role of column {index + 1}"
            st.selectbox(label, every_role, chosen, _ROLE_TITLES.__getitem__, key, label_visibility="collapsed")


def _option_inputs(key: str, options: Options, has_labels: bool) -> dict[str, str]:
    """Return each option's widget key."""
    words = {"encoding": "Encoding", "sheet": "Sheet"} | ({"set_separator": "Set separator"} if has_labels else {})
    of_labels = ("groups", "no_answer", "unlabelled") if has_labels else ()
    keys = {name: f"{name}-{key}" for name in (*_CHOICES, *words, *of_labels)}
    places = iter(st.columns(len(_CHOICES) + len(words)))
    for name, (label, titles) in _CHOICES.items():
        chosen = list(titles).index(options.get(name))
        next(places).selectbox(label, list(titles), chosen, titles.__getitem__, keys[name])
    for name, label in words.items():
        next(places).text_input(label, options.get(name, ""), placeholder="Detect", key=keys[name])
    if has_labels:
        coarse = groups_text(options.get("groups", {}))
        left, right = st.columns(2)
        left.text_area("Coarse labels, a line each", coarse, 68, placeholder="raptor: owl, hawk", key=keys["groups"])
        no_answers = ", ".join(word or '""' for word in options.get("no_answer", ()))
        hint = 'With commas between them. Write "" to make every word a class.'
        right.text_input(
            "Words that mean no answer", no_answers, placeholder="Detect", key=keys["no_answer"], help=hint
        )
        st.checkbox("Rows without candidates are unlabelled", options.get("unlabelled", False), keys["unlabelled"])
    return keys


def _submit(
    roles: Mapping[str, str],
    before: Options,
    role_keys: dict[str, str],
    option_keys: dict[str, str],
    read_again: Callable[[Options], None],
) -> None:
    state = st.session_state
    if any(key not in state for key in (*role_keys.values(), *option_keys.values())):
        return  # a script that ran since the click has replaced the form
    options = {
        name: state[key]
        for name, key in option_keys.items()
        if state[key] or (name == "header" and state[key] is False)
    }
    changed = {column: str(state[key]) for column, key in role_keys.items() if state[key] != roles[column]}
    options["roles"] = before.get("roles", {}) | changed
    if "no_answer" in options:
        options["no_answer"] = [word.strip(' "') for word in options["no_answer"].split(",")]
    try:
        options["groups"] = parse_groups(options.get("groups", ""))
    except DatasetError as error:
        st.toast(controls.as_markdown(str(error)))
        return
    read_again(options)

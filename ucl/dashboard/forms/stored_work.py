"""What the server keeps of a visitor's work: listing it, welcoming her back to it, and clearing it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple

import streamlit as st

from ucl._formats.words import counted
from ucl._runtime.jobs import Urgency
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard.state import commands, started_with, visitors
from ucl.dashboard.state.contents import Contents, Upload
from ucl.dashboard.state.earlier_uploads import carry_checks
from ucl.dashboard.state.session import session
from ucl.dashboard.state.storage.database import Memory
from ucl.dashboard.state.storage.folder import Folder
from ucl.dashboard.state.workspace import Refusal, Workspace
from ucl.dashboard.widgets import page
from ucl.datasets.errors import DatasetError
from ucl.panels.choices import OTHER_ROWS
from ucl.panels.own_data.resolving import brought_review, upload_key
from ucl.panels.sources import DATASETS, dataset_title, upload_titles
from ucl.panels.values import Caption, Heading, Notice
from ucl.trials.settings import UPLOAD

_POPOVER = "clear-work"


@contextmanager
def saying_if_refused(consequence: str) -> Iterator[None]:
    """Skip the rest of the block if the workspace refuses a change, and say so at the top of the page."""
    visitor = session()
    try:
        yield
    except Refusal as refusal:
        visitor.change(notices=(f"{consequence} {refusal}",))
    else:
        visitor.change(notices=tuple(each for each in visitor.choices.notices if not each.startswith(consequence)))


def show() -> None:
    workspace = session().workspace

    def state() -> tuple[bool, str, Counter[str]]:
        contents = workspace.contents
        return contents.is_empty, workspace.problem, Counter(damage.what for damage in contents.damage)

    is_empty, problem, damaged = page.read(lambda view: view.watch(state))
    if damaged:
        parts = ", ".join(what if number == 1 else f"{what} ({number:,} times)" for what, number in damaged.items())
        with st.container(horizontal=True, vertical_alignment="center"):
            page.write(
                Notice(f"Part of what was stored is damaged, and is left out: {parts}. The rest is here.", "warning")
            )
            st.button("Forget what is damaged", type="tertiary", on_click=_remove_damage)
    if is_empty and not problem:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if problem:
            page.write(Notice(problem, "warning"))
            about = "What you do in this tab then lasts only while it is open. Download your table before you leave."
            st.button("Go on without storing", help=about, type="tertiary", on_click=_go_on_in_memory)
        else:
            page.write(Caption(f"Your files, checks and pins {_how_kept(workspace)}."))
        with st.popover("Clear them", type="tertiary", key=_POPOVER, on_change="rerun"):
            page.write(Caption("This can't be undone. Download your table first if you want your checks."))
            st.button("Delete my upload, checks and pins", on_click=_clear)


def _how_kept(workspace: Workspace) -> str:
    store = workspace.store
    if not isinstance(store, Folder):
        return "last only while this tab is open, since nothing that you do here is stored"
    if store.keep_days is not None:
        day = datetime.now() + timedelta(days=min(store.keep_days, 36_500))
        return f"are kept on the server, for this browser alone, until {day.day} {day:%B %Y}. Each visit extends that"
    if started_with.has_data():
        return "are here whenever you explore the same data, until you clear them"
    return f"are kept on {'the server' if store.is_hosted else 'this machine'}, for this browser, until you clear them"


def _remove_damage() -> None:
    with saying_if_refused("The damaged parts were not removed."):
        session().workspace.remove_damage()


def _go_on_in_memory() -> None:
    visitor = session()
    visitor.workspace = Workspace(Memory(visitor.workspace.store))
    visitor.change(notices=())


def _clear() -> None:
    st.session_state[_POPOVER] = False
    workspace = session().workspace
    with saying_if_refused("Your work was not cleared."):
        workspace.clear()
        for tab in visitors.everyone():
            if tab.workspace is workspace:
                tab.change(**OTHER_ROWS)
                tab.forget_own_data()


class _Entry(NamedTuple):
    upload: Upload
    n_checks: int
    n_pins: int

    @property
    def holdings(self) -> str:
        numbers = {"check": self.n_checks, "pin": self.n_pins}
        return " and ".join(counted(number, noun) for noun, number in numbers.items() if number)


def _entries(contents: Contents) -> list[_Entry]:
    return [
        _Entry(upload, len(contents.checks_of(upload)), sum(pin.upload is upload for pin in contents.pins))
        for upload in contents.uploads.values()
    ]


def show_list() -> None:
    workspace = session().workspace
    entries = page.read(lambda view: view.watch(lambda: _entries(workspace.contents)))
    if not entries:
        return
    in_use = page.read(lambda view: view.choices.upload if view.settings.dataset == UPLOAD else None)
    titles = upload_titles([entry.upload for entry in entries])
    page.write(Heading("Your files"))
    for entry in entries:
        upload = entry.upload
        with st.container(horizontal=True, vertical_alignment="center", key=f"file-{upload.id}"):
            facts = [titles[upload.id], entry.holdings or "no checks", "in use" if upload is in_use else ""]
            with st.container(width="content"):
                page.write(Caption(" · ".join(filter(None, facts))))
            if upload is not in_use:
                st.button("Open", f"open-{upload.id}", type="tertiary", on_click=_open, args=(upload,))
            if entry.n_checks and in_use is not None and in_use.digest != upload.digest:
                about = "Copy them to the file in use, for the rows that have the same id or are unchanged."
                st.button("Copy its checks", f"copy-{upload.id}", about, _copy_checks, (upload,), type="tertiary")
            with st.popover("Remove", type="tertiary", key=f"removing-{upload.id}"):
                with_it = f", with its {entry.holdings}" if entry.holdings else ""
                page.write(Caption(f"This deletes {upload.name} from the server{with_it}, and can't be undone."))
                st.button("Delete this file", f"remove-{upload.id}", on_click=_remove, args=(upload,))


def _open(upload: Upload) -> None:
    visitor = session()
    if upload.is_multi_label:
        with saying_if_refused(f"{upload.name} was not opened."):
            visitor.workspace.bring_forward(upload)
            visitor.change(lift_dataset=UPLOAD)
    else:
        visitor.change(**commands.open_upload(visitor.choices, upload.id))


def _copy_checks(earlier: Upload) -> None:
    visitor = session()
    if (upload := visitor.upload) is None:
        return
    with saying_if_refused("No checks were copied."), visitor.workplace.working(Urgency.PAGE):
        try:
            data, contents = upload.read(), visitor.workspace.contents
            key = upload_key(upload, data)
            own = contents.reviews.get(key, brought_review(data))
            carried = carry_checks(contents, earlier, data, own, is_asked_for=True)
        except (DatasetError, WorkerFailed) as error:
            raise Refusal(str(error)) from error
        visitor.workspace.add_checks(upload, key, {**carried.checks, **own}, [carried.note])


def _remove(upload: Upload) -> None:
    with saying_if_refused("The file was not removed."):
        session().workspace.remove_upload(upload)


def show_welcome() -> None:
    """Say that earlier work is there, on the first page of a visit that does not show that work already."""
    visitor = session()
    if not page.choice("is_returning"):
        return
    contents, problem = visitor.workspace.contents, visitor.workspace.problem
    uploads = contents.uploads_of_kind(is_multi_label=False)
    checked = [(key.partition(" ")[0], len(review)) for key, review in contents.reviews.items() if review]
    built_in = [(name, n_checks) for name, n_checks in checked if name in DATASETS]
    if uploads:
        n_checks = len(contents.checks_of(uploads[0]))
        words = f"Your file {uploads[0].name} is here" + (
            f", with its {counted(n_checks, 'check')}." if n_checks else "."
        )
        changes = commands.open_upload(visitor.choices, uploads[0].id)
    elif built_in:
        name, n_checks = built_in[-1]
        if (visitor.page, visitor.choices.settings.dataset) == ("results", name):
            return
        changes = commands.choose_dataset(visitor.choices, name)
        title = dataset_title(visitor.choices.with_changes(**changes))
        words = f"Your review of {title} is here, with its {counted(n_checks, 'check')}."
    elif (problem or contents.damage) and visitor.page not in ("data", "results"):
        words, changes = problem or "Part of what this browser had stored is damaged.", {}
    else:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="welcome"):
        with st.container(width="content"):
            page.write(Notice(words, "info" if changes else "warning"))
        if st.button("Go on checking" if changes else "See what you can do", type="primary"):
            visitor.change(**changes, is_returning=False)
            st.switch_page("pages/results.py")
        st.button("Not now", type="tertiary", on_click=page.changing(is_returning=False))

"""Saying what the server keeps of a visitor's work, what it could not keep, and clearing it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import streamlit as st

from ucl.dashboard.state import started_with, visitors
from ucl.dashboard.state.session import session
from ucl.dashboard.state.storage.folder import Folder
from ucl.dashboard.state.storage.memory import Memory
from ucl.dashboard.state.workspace import Refusal, Workspace
from ucl.dashboard.widgets import page
from ucl.panels.choices import OTHER_ROWS
from ucl.panels.values import Caption, Notice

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

"""Saying what the server keeps of a visitor's work, and clearing it."""

import streamlit as st

from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import page
from ucl.panels.choices import OTHER_ROWS
from ucl.panels.values import Caption, Notice

_POPOVER = "clear-work"


def show() -> None:
    workspace = session().workspace
    is_empty, problem = page.read(lambda view: view.watch(lambda: (workspace.is_empty, workspace.problem)))
    if is_empty:
        return
    if problem:
        page.write(Notice(problem, "warning"))
    if workspace.folder is None:
        keeping = "last only while this tab is open, since this server or browser stores nothing"
    elif workspace.folder.keep_days is None:
        keeping = "are kept on this machine, for this browser, until you clear them"
    else:
        until = f"{workspace.folder.keep_days:g} days after your last visit"
        keeping = f"are kept on the server, for this browser alone, until {until}"
    with st.container(horizontal=True, vertical_alignment="center"):
        page.write(Caption(f"Your upload, checks and pins {keeping}."))
        with st.popover("Clear them", type="tertiary", key=_POPOVER, on_change="rerun"):
            page.write(Caption("This can't be undone. Download your table first if you want your checks."))
            st.button("Delete my upload, checks and pins", on_click=_clear)


def _clear() -> None:
    visitor = session()
    st.session_state[_POPOVER] = False
    visitor.workspace.clear()
    visitor.change(**OTHER_ROWS)
    visitor.forget_own_data()

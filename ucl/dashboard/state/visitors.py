"""Who is here. The work of a visitor who has left is stopped, and once she can't return, her data is dropped."""

import asyncio
import gc
import time
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

from ucl.dashboard.state.page_context import layouts
from ucl.dashboard.state.session import Session

_PAUSE_AFTER_SECONDS = 5
_INTERVAL = 1


@dataclass
class _Presence:
    visitor: Session
    streamlit_id: str
    widgets: SessionState
    seen_at: float


_present: dict[str, _Presence] = {}


def welcome(visitor: Session) -> None:
    if run := get_script_run_ctx():
        _present[visitor.token] = _Presence(visitor, run.session_id, run.session_state._state, time.monotonic())


def find(token: str) -> Session | None:
    presence = _present.get(token)
    return presence.visitor if presence else None


def everyone() -> list[Session]:
    return [presence.visitor for presence in list(_present.values())]


async def keep_watch() -> None:
    """Streamlit does not say when a visitor has gone, and drops a session only when it next needs the room."""
    while True:
        await asyncio.sleep(_INTERVAL)
        freed = [_look_after(token) for token in list(_present)]
        if any(freed):
            gc.collect()


def _look_after(token: str) -> bool:
    """Returns whether that freed an upload."""
    presence, runtime = _present[token], Runtime.instance()
    visitor = presence.visitor
    if runtime.is_active_session(presence.streamlit_id):
        presence.seen_at = time.monotonic()
    seconds_away = time.monotonic() - presence.seen_at
    if seconds_away > _PAUSE_AFTER_SECONDS:
        visitor.jobs.pause()
        visitor.being_drawn = None  # stops a page that is still waiting for a fit
    if seconds_away <= max(st.get_option("server.disconnectedSessionTTL") - 2 * _INTERVAL, _INTERVAL):
        return False
    del _present[token]
    runtime.close_session(presence.streamlit_id)
    visitor.jobs.clear()
    layouts().forget(token)
    had_upload = visitor.jobs.workplace.is_private
    # Streamlit holds on to the last session that it served, and through its widgets' callbacks to her data.
    presence.widgets.clear()
    presence.widgets._new_widget_state.widget_metadata.clear()
    vars(visitor).update(vars(Session()))
    return had_upload

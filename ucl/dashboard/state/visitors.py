"""Who is here. The work of a visitor who has left is stopped, and once she can't return, her data leaves memory."""

import asyncio
import gc
import threading
import time
from dataclasses import dataclass
from itertools import count
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState

from ucl.dashboard.cookie import secret_in
from ucl.dashboard.state import storage
from ucl.dashboard.state.page_context import layouts
from ucl.dashboard.state.session import Session
from ucl.dashboard.state.storage import Folder
from ucl.dashboard.state.workspace import Workspace

_PAUSE_AFTER_SECONDS = 5
_INTERVAL = 1
_ROUNDS_BETWEEN_SWEEPS = 3600
# Another thread may still hold her data at the first collection, and an idle server starts none by itself.
_ROUNDS_TO_COLLECTIONS = (0, 3, 10, 30)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass
class _Presence:
    visitor: Session
    streamlit_id: str
    widgets: SessionState
    seen_at: float


_present: dict[str, _Presence] = {}


_workspaces: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
_opening = threading.Lock()


def _open_workspace() -> Workspace:
    secret, keep_days = secret_in(st.context.cookies), None if _is_her_own_machine() else storage.KEEP_DAYS
    if secret is None or keep_days == 0:
        return Workspace()
    with _opening:
        return _workspaces.get(secret) or _workspaces.setdefault(secret, Workspace.restored(Folder(secret, keep_days)))


def _is_her_own_machine() -> bool:
    """A proxy in front listens for others, even though this server does not."""
    headers = st.context.headers
    hosts = (st.get_option("server.address"), urlsplit(f"//{headers.get('Host', '')}").hostname)
    return all(host in _LOOPBACK for host in hosts) and "X-Forwarded-For" not in headers


def welcome(visitor: Session) -> None:
    if visitor.token not in _present:
        visitor.workspace = _open_workspace()
    visitor.jobs.workplace.is_private |= bool(visitor.workspace.uploads)
    if run := get_script_run_ctx():
        _present[visitor.token] = _Presence(visitor, run.session_id, run.session_state._state, time.monotonic())


def find(token: str) -> Session | None:
    presence = _present.get(token)
    return presence.visitor if presence else None


def everyone() -> list[Session]:
    return [presence.visitor for presence in list(_present.values())]


async def keep_watch() -> None:
    """Streamlit does not say when a visitor has gone, and drops a session only when it next needs the room."""
    collections_due: set[int] = set()
    for round_number in count():
        if round_number % _ROUNDS_BETWEEN_SWEEPS == 0:
            await asyncio.to_thread(storage.remove_expired)
        await asyncio.sleep(_INTERVAL)
        freed = [_look_after(token) for token in list(_present)]
        if any(freed):
            collections_due.update(round_number + later for later in _ROUNDS_TO_COLLECTIONS)
        if round_number in collections_due:
            collections_due.remove(round_number)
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

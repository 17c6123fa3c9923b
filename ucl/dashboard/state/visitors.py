"""Who is here. The work of a visitor who has left is stopped, and once she can't return, her data leaves memory."""

import asyncio
import gc
import logging
import threading
import time
from dataclasses import dataclass
from itertools import count
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

import streamlit as st

from ucl.dashboard.admission import LOOPBACK, secret_in
from ucl.dashboard.state.session import Session
from ucl.dashboard.state.storage.database import Memory
from ucl.dashboard.state.storage.folder import Folder, keep_days, remove_expired
from ucl.dashboard.state.workspace import Workspace
from ucl.dashboard.streamlit_internals import StreamlitSession

_PAUSE_AFTER_SECONDS = 5
_INTERVAL = 1
_ROUNDS_BETWEEN_SWEEPS = 3600
# Another thread may still hold a visitor's data at the first collection, and an idle server starts none by itself.
_ROUNDS_TO_COLLECTIONS = (0, 3, 10, 30)
_log = logging.getLogger(__name__)


@dataclass
class _Presence:
    visitor: Session
    streamlit: StreamlitSession
    seen_at: float


_present: dict[str, _Presence] = {}
_workspaces: WeakValueDictionary[str, Workspace] = WeakValueDictionary()
_opening = threading.Lock()
_shared: Workspace | None = None


def share(workspace: Workspace) -> None:
    """Give every visitor this one workspace. It is for a notebook's server, whose visitors are all one person."""
    global _shared
    _shared = workspace


def _open_workspace() -> Workspace:
    if _shared is not None:
        return _shared
    secret, is_hosted = secret_in(st.context.headers), not _is_on_this_machine()
    if secret is None or (keep_days() == 0 and is_hosted):
        return Workspace(Memory())
    folder = Folder(secret, is_hosted)
    folder.note_visit()
    with _opening:
        return _workspaces.get(secret) or _workspaces.setdefault(secret, Workspace(folder))


def _is_on_this_machine() -> bool:
    """Return False behind a proxy too, since that listens for others even though this server does not."""
    headers = st.context.headers
    hosts = (st.get_option("server.address"), urlsplit(f"//{headers.get('Host', '')}").hostname)
    return all(host in LOOPBACK for host in hosts) and "X-Forwarded-For" not in headers


def welcome(visitor: Session) -> None:
    if visitor.token not in _present:
        visitor.workspace = _open_workspace()
    visitor.workspace.refresh()
    presence = _present[visitor.token] = _Presence(visitor, StreamlitSession(), time.monotonic())
    visitor.is_arranging = presence.streamlit.is_running
    visitor.workplace.is_private |= bool(visitor.workspace.uploads)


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
            try:
                await asyncio.to_thread(remove_expired)
            except OSError:
                _log.exception("Expired workspaces could not be removed.")
        await asyncio.sleep(_INTERVAL)
        for presence in list(_present.values()):
            try:
                if _let_go_if_gone(presence):
                    collections_due.update(round_number + later for later in _ROUNDS_TO_COLLECTIONS)
            except Exception:  # one broken session must not end the watch over all the others
                _log.exception("A visitor's session could not be looked after.")
        if round_number in collections_due:
            collections_due.remove(round_number)
            gc.collect()


def _let_go_if_gone(presence: _Presence) -> bool:
    """Return whether that freed a visitor's own data."""
    visitor = presence.visitor
    if presence.streamlit.is_connected():
        presence.seen_at = time.monotonic()
    seconds_away = time.monotonic() - presence.seen_at
    if seconds_away > _PAUSE_AFTER_SECONDS:
        visitor.pause()
    if seconds_away <= max(st.get_option("server.disconnectedSessionTTL") - 2 * _INTERVAL, _INTERVAL):
        return False
    del _present[visitor.token]
    had_own_data = visitor.workplace.is_private
    presence.streamlit.close()
    visitor.pause()
    visitor.forget_own_data()
    vars(visitor).update(vars(Session()))  # Streamlit may still hold this object
    return had_own_data

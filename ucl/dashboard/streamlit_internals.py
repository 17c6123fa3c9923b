"""All use of Streamlit's private parts on the server. Check each of these when moving to another release of it."""

import asyncio
from collections.abc import Iterable
from typing import Any

from streamlit import config, net_util
from streamlit.runtime import Runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx
from streamlit.web.server.starlette import starlette_websocket


def _run() -> ScriptRunContext:
    run = get_script_run_ctx()
    assert run is not None
    return run


def never_look_up_public_address() -> None:
    """Streamlit asks a public service for this machine's address when it meets a foreign origin or binds to 0.0.0.0."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


class _LastingLoop(asyncio.SelectorEventLoop):
    def close(self) -> None:
        """A session that ends must not close the loop of the others."""


def share_one_event_loop() -> None:
    """Streamlit gives each session an event loop, whose three descriptors stay open for minutes after its tab closes.

    Our pages never run that loop, so one serves them all.
    """
    shared, start_session = _LastingLoop(), AppSession.__init__

    def start_sharing(session: AppSession, *arguments: Any, **options: Any) -> None:
        start_session(session, *arguments, **options)
        session._script_event_loop.close()
        session._script_event_loop = shared

    AppSession.__init__ = start_sharing  # type: ignore[method-assign,assignment]


def set_option(name: str, value: Any) -> None:
    """`st.set_option` refuses the server's options."""
    config.set_option(name, value)


def is_host_allowed(host: str | None) -> bool:
    """Return whether `server.allowedHosts` admits this Host header."""
    return starlette_websocket.is_host_allowed(host)


def is_history_navigation() -> bool:
    """Return whether the running script answers Back or Forward."""
    return _run().is_history_navigation


def release_uploads(files: Iterable[Any]) -> None:
    """Streamlit would otherwise hold an uploaded file's bytes until the session ends."""
    run = _run()
    for file in files:
        run.uploaded_file_mgr.remove_file(run.session_id, file.file_id)  # type: ignore[attr-defined]


class StreamlitSession:
    """Streamlit's side of the session whose script is running. Its methods may be called from any thread."""

    def __init__(self) -> None:
        self._id, self._widgets = _run().session_id, _run().session_state._state

    def is_connected(self) -> bool:
        return Runtime.instance().is_active_session(self._id)

    def is_running(self) -> bool:
        """Return True from the arrival of a request, before its callbacks run, to the end of the script."""
        info = Runtime.instance()._session_mgr.get_active_session_info(self._id)
        return info is not None and info.session._scriptrunner is not None

    def close(self) -> None:
        """Streamlit holds on to the last session that it served, and through its widgets' callbacks to their data."""
        Runtime.instance().close_session(self._id)
        self._widgets.clear()
        self._widgets._new_widget_state.widget_metadata.clear()

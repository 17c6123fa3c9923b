"""What the web server does beside running pages: serving the scripts and the channel, starting and stopping."""

import asyncio
import gc
import gzip
import logging
import sys
import threading
import webbrowser
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from ucl._runtime.process import tune_heap
from ucl.dashboard import admission, streamlit_internals
from ucl.figures.plotly_script import plotly_script
from ucl.paths import ASSETS

_OPEN_FILES = 8192
has_loaded = threading.Event()
"""Set once the libraries that the pages need have been imported."""


def static_root() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}/ucl".replace("//", "/")


class _Scripts(StaticFiles):
    def file_response(self, *arguments: Any, **options: Any) -> Response:
        """A browser must not keep using one release's scripts with the next one's pages."""
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def _channel() -> Any:
    """The channel is imported on first use, so that the server answers before the libraries have loaded."""
    return import_module("ucl.dashboard.channel.routes")


async def _socket(socket: WebSocket) -> None:
    await _channel().serve_socket(socket)


def _file(request: Request) -> Response:
    return _channel().send_file(request.path_params["key"], request.query_params.get("name", ""))


@cache
def _packed_plotly() -> bytes:
    """Left to the middleware, compressing it would hold up the server again for every visitor."""
    return gzip.compress(plotly_script().encode(), compresslevel=3, mtime=0)


def _plotly(request: Request) -> Response:
    headers = {"ETag": f'"{zlib.crc32(_packed_plotly())}"', "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(plotly_script(), media_type="text/javascript", headers=headers)
    return Response(_packed_plotly(), media_type="text/javascript", headers=headers | {"Content-Encoding": "gzip"})


def routes() -> list[BaseRoute]:
    return [
        WebSocketRoute(f"{static_root()}/live", _socket),
        Route(f"{static_root()}/files/{{key}}", _file),
        Mount(f"{static_root()}/web", _Scripts(directory=ASSETS / "web")),
        Route(f"{static_root()}/plotly/plotly.min.js", _plotly),
    ]


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    streamlit_internals.never_look_up_public_address()
    streamlit_internals.share_one_event_loop()
    admission.allow_loopback_too()
    _allow_more_open_files()
    # Background fits should hand the interpreter to a waiting page sooner than every 5 ms.
    sys.setswitchinterval(0.001)
    tune_heap()
    watching = asyncio.create_task(_warm_up_and_watch())
    watching.add_done_callback(_log_failure)
    host = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
    host = f"[{host}]" if ":" in host else host
    address = f"http://{host}:{st.get_option('server.port')}{static_root().removesuffix('ucl')}"
    print(f"UCL Explorer is at {address} (Ctrl+C stops it)", flush=True)
    if not st.get_option("server.headless"):
        # Streamlit opens a browser only for apps without routes of their own.
        threading.Timer(0.3, webbrowser.open, [address]).start()
    try:
        yield
    finally:
        watching.cancel()
        import_module("ucl.dashboard.background.workplace").WORKERS.close()


def _allow_more_open_files() -> None:
    """Each open tab holds several sockets, and macOS starts a process with room for only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


async def _warm_up_and_watch() -> None:
    await asyncio.to_thread(_load_libraries)
    await import_module("ucl.dashboard.state.visitors").keep_watch()


def _load_libraries() -> None:
    """The libraries' million objects are no garbage, so no collection scans them, now or later."""
    try:
        import_module("ucl.dashboard.frame.shell")
        _channel()
    finally:
        gc.freeze()
        gc.enable()
    has_loaded.set()


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled():
        message = "The server no longer frees the work and the data of visitors who have left."
        logging.getLogger(__name__).error(message, exc_info=task.exception())

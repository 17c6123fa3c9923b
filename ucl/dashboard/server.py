"""What the web server does beside running pages: serving the scripts and the channel, starting and stopping."""

import asyncio
import ctypes
import gc
import logging
import platform
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module, resources
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from ucl.dashboard import origins, streamlit_internals
from ucl.paths import ASSETS

_M_ARENA_MAX = -8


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


async def _post(request: Request) -> Response:
    return await _channel().answer_post(request)


def _file(request: Request) -> Response:
    return _channel().send_file(request.path_params["key"], request.query_params.get("name", ""))


def routes() -> list[BaseRoute]:
    """plotly.js comes from the installed Python package, so that nothing is fetched from elsewhere."""
    return [
        WebSocketRoute(f"{static_root()}/live", _socket),
        Route(f"{static_root()}/live", _post, methods=["POST"]),
        Route(f"{static_root()}/files/{{key}}", _file),
        Mount(f"{static_root()}/web", _Scripts(directory=ASSETS / "web")),
        Mount(f"{static_root()}/plotly", StaticFiles(directory=str(resources.files("plotly") / "package_data"))),
        Route(f"{static_root().removesuffix('ucl')}suggest", _to_suggestions),
    ]


def _to_suggestions(request: Request) -> RedirectResponse:
    """/suggest is a view of the Sensitivity page. A redirect leaves no entry for Back to stop at."""
    return RedirectResponse(f"sensitivity?{request.url.query or 'v=2'}&sensitivity_view=suggest")


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    streamlit_internals.never_look_up_public_address()
    origins.allow_own_names()
    # Background fits should hand the interpreter to a waiting page sooner than every 5 ms.
    sys.setswitchinterval(0.001)
    _use_one_arena()
    watching = asyncio.create_task(_warm_up_and_watch())
    watching.add_done_callback(_log_failure)
    host = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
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


async def _warm_up_and_watch() -> None:
    await asyncio.to_thread(import_module, "ucl.dashboard.frame.shell")
    await asyncio.to_thread(_channel)
    gc.freeze()  # the libraries' million objects need no scanning in later collections
    await import_module("ucl.dashboard.state.visitors").keep_watch()


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled():
        message = "The server no longer frees the work and the data of visitors who have left."
        logging.getLogger(__name__).error(message, exc_info=task.exception())


def _use_one_arena() -> None:
    """glibc gives threads heaps of their own, and with a thread for every page and job, those only ever grow."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)

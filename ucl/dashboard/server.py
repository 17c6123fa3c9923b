"""What the web server does beside running pages: serving the scripts and the live channel, starting and stopping."""

import asyncio
import ctypes
import gc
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
from streamlit import net_util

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


async def _live_channel(socket: WebSocket) -> None:
    await import_module("ucl.dashboard.live.socket").serve(socket)


def _sheet(request: Request) -> Response:
    return import_module("ucl.dashboard.sheets").respond(request.path_params["name"])


def routes() -> list[BaseRoute]:
    """plotly.js comes from the installed Python package, so that nothing is fetched from elsewhere."""
    return [
        WebSocketRoute(f"{static_root()}/live", _live_channel),
        Route(f"{static_root()}/sheets/{{name}}", _sheet),
        Mount(f"{static_root()}/web", _Scripts(directory=ASSETS / "web")),
        Mount(f"{static_root()}/plotly", StaticFiles(directory=str(resources.files("plotly") / "package_data"))),
        Route(f"{static_root().removesuffix('ucl')}suggest", _to_suggestions),
    ]


def _to_suggestions(request: Request) -> RedirectResponse:
    """/suggest is a view of the Sensitivity page. A redirect leaves no entry for Back to stop at."""
    return RedirectResponse(f"sensitivity?{request.url.query or 'v=2'}&sensitivity_view=suggest")


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    # Streamlit asks a public service for this machine's address when it meets a foreign origin or binds to 0.0.0.0.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    # Background fits should hand the interpreter to a waiting page sooner than every 5 ms.
    sys.setswitchinterval(0.001)
    _use_one_arena()
    watching = asyncio.create_task(_warm_up_and_watch())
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
        import_module("ucl.dashboard.background.workplace").POOL.close()
        import_module("ucl.dashboard.state.page_context").layouts().close()


async def _warm_up_and_watch() -> None:
    await asyncio.to_thread(import_module, "ucl.dashboard.frame.shell")
    gc.freeze()  # the libraries' million objects need no scanning in later collections
    await import_module("ucl.dashboard.state.visitors").keep_watch()


def _use_one_arena() -> None:
    """glibc gives threads heaps of their own, and with a thread for every page and job, those only ever grow."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)

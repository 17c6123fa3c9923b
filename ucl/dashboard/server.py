"""What the web server does beside running pages: serving the chart's scripts, and warming up."""

import gc
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module, resources
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from streamlit import net_util

from ucl.paths import ASSETS


def static_root() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}/ucl".replace("//", "/")


def routes() -> list[BaseRoute]:
    """plotly.js comes from the installed Python package, so that nothing is fetched from elsewhere."""
    return [
        Mount(f"{static_root()}/web", StaticFiles(directory=ASSETS / "web")),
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
    threading.Thread(target=_warm_up, daemon=True).start()
    host = st.get_option("server.address").replace("0.0.0.0", "127.0.0.1")
    address = f"http://{host}:{st.get_option('server.port')}{static_root().removesuffix('ucl')}"
    print(f"UCL Explorer is at {address} (Ctrl+C stops it)", flush=True)
    if not st.get_option("server.headless"):
        # Streamlit opens a browser only for apps without routes of their own.
        threading.Timer(0.3, webbrowser.open, [address]).start()
    yield


def _warm_up() -> None:
    import_module("ucl.dashboard.frame.shell")
    gc.freeze()  # the libraries' million objects need no scanning in later collections

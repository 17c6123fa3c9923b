"""Who may talk to the server. A visitor's browser would send another site's requests with her cookie."""

import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ucl.dashboard import streamlit_internals

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_OTHER_HOST = (
    "This server does not answer to the name in your address. Whoever runs it can add the name to "
    "STREAMLIT_SERVER_ALLOWED_HOSTS, as docs/hosting.md describes."
)
_OTHER_ORIGIN = "Only this server's own pages may talk to it."
_NO_TOKEN = "This dashboard belongs to a notebook. Open the whole address that `ucl.explore` gave, with its token."
_token = ""


def require_token(token: str) -> None:
    """Admit only requests whose path starts with the token.

    A token in the path needs no cookie, which browsers withhold from a notebook's frame. Since no other site can know
    it, the server may then go by any name, as it does behind a JupyterHub's proxy.
    """
    global _token
    _token = token


def allow_loopback_too() -> None:
    """A host who lists the server's names need not list those by which she reaches it herself."""
    if given := st.get_option("server.allowedHosts"):
        streamlit_internals.set_option("server.allowedHosts", [*given, *LOOPBACK])


@dataclass
class OwnPagesOnly:
    """Streamlit checks only its own websocket, and there it admits a page from any port of this machine."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reason = "" if scope["type"] == "lifespan" else _reason_to_refuse(scope["path"], Headers(scope=scope))
        refusal = WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse(reason, 403)
        await (refusal if reason else self.app)(scope, receive, send)


def _reason_to_refuse(path: str, headers: Headers) -> str:
    if _token:
        return "" if secrets.compare_digest(path[1:].partition("/")[0].encode(), _token.encode()) else _NO_TOKEN
    host, origin = headers.get("host", ""), headers.get("origin")
    if not (streamlit_internals.is_host_allowed(host) if st.get_option("server.allowedHosts") else _is_own(host)):
        return _OTHER_HOST
    is_own = origin is None or origin.partition("://")[2] == host
    return "" if is_own or origin in st.get_option("server.corsAllowedOrigins") else _OTHER_ORIGIN


def _is_own(host: str) -> bool:
    """Any site can point a name of its own at this machine, and its pages would then count as this server's."""
    name, listening_on = "", st.get_option("server.address")
    with suppress(ValueError):
        name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
        ip_address(name)
        return listening_on not in LOOPBACK or name in LOOPBACK
    return name in ("localhost", listening_on) or (listening_on not in LOOPBACK and name in _machine_names())


@cache
def _machine_names() -> set[str]:
    short = socket.gethostname().partition(".")[0]
    return {name.lower() for name in (socket.gethostname(), socket.getfqdn(), short, f"{short}.local")}

"""Who may talk to the server, and the cookie by which a browser finds its stored work.

A visitor's browser would send another site's requests with her cookie. Scripts can't read it, and no link carries it.
"""

import re
import secrets
import socket
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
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
_NAME = "ucl_visitor"
_LONGEST_AGE = 400 * 86_400  # browsers allow no more, so every visit renews it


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


def secret_in(headers: Mapping[str, str]) -> str | None:
    """Take the first of several, since a browser sends the cookie of the longest path first."""
    found = re.search(rf"(?:^|; *){_NAME}=([A-Za-z0-9_-]{{43}})(?:;|$)", headers.get("cookie", ""))
    return found[1] if found else None


@dataclass
class SetCookie:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            request, prefix = HTTPConnection(scope), st.get_option("server.baseUrlPath").strip("/")
            is_page = "text/html" in request.headers.get("accept", "") and (prefix or scope["path"].count("/") == 1)
            if message["type"] == "http.response.start" and is_page:
                secret = secret_in(request.headers) or secrets.token_urlsafe(32)
                is_secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
                flags = [
                    # With no path, a browser takes the page's folder, which includes any prefix that a proxy strips.
                    *([f"Path=/{prefix}"] if prefix else []),
                    f"Max-Age={_LONGEST_AGE}",
                    "HttpOnly",
                    "SameSite=Lax",
                    *(["Secure"] if is_secure else []),
                ]
                headers = MutableHeaders(scope=message)
                headers.append("Set-Cookie", "; ".join([f"{_NAME}={secret}", *flags]))
                headers["Cache-Control"] = "private, no-cache"
            await send(message)

        await self.app(scope, receive, send_with_cookie if scope["type"] == "http" else send)

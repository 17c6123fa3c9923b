"""Refusing requests from other sites' pages, which a visitor's browser would send with her cookie."""

from dataclasses import dataclass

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


def allow_own_names() -> None:
    """Have a server on loopback answer to its own names and to those that it was given, and to no others.

    Otherwise any site could point a name of its own at 127.0.0.1, and its pages would count as this server's.
    """
    given = st.get_option("server.allowedHosts")
    if given or st.get_option("server.address") in LOOPBACK:
        streamlit_internals.set_option("server.allowedHosts", [*given, *LOOPBACK])


@dataclass
class OwnPagesOnly:
    """Streamlit checks only its own websocket, and there it admits a page from any port of this machine."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reason = "" if scope["type"] == "lifespan" else _reason_to_refuse(Headers(scope=scope))
        refusal = WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse(reason, 403)
        await (refusal if reason else self.app)(scope, receive, send)


def _reason_to_refuse(headers: Headers) -> str:
    host, origin = headers.get("host"), headers.get("origin")
    if not streamlit_internals.is_host_allowed(host):
        return _OTHER_HOST
    is_own = origin is None or origin.partition("://")[2] == host
    return "" if is_own or origin in st.get_option("server.corsAllowedOrigins") else _OTHER_ORIGIN

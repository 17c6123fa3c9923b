"""The secret by which a browser finds its stored work. Scripts can't read it, and no link carries it."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_NAME = "ucl_visitor"
_LONGEST_AGE = 400 * 86_400  # browsers allow no more, so every visit renews it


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

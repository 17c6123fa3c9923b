"""The secret by which a browser finds its stored work. Scripts can't read it, and no link carries it."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_NAME = "ucl_visitor"
_LONGEST_AGE = 400 * 86_400  # browsers allow no more, so every visit renews it


def secret_in(cookies: Mapping[str, str]) -> str | None:
    secret = cookies.get(_NAME, "")
    return secret if re.fullmatch("[A-Za-z0-9_-]{43}", secret) else None


@dataclass
class SetCookie:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            request = HTTPConnection(scope)
            if message["type"] == "http.response.start" and "text/html" in request.headers.get("accept", ""):
                secret = secret_in(request.cookies) or secrets.token_urlsafe(32)
                is_secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
                flags = [
                    "Path=/",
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

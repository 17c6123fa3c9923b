"""The channel's addresses: its websocket, and the panels' files."""

import asyncio
import logging
import mimetypes
import secrets
from contextlib import suppress

from starlette.responses import PlainTextResponse, Response
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from ucl._runtime.jobs import Urgency
from ucl.dashboard.channel.connection import Connection
from ucl.dashboard.state import visitors

_SECONDS_TO_INTRODUCE = 30
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
_log = logging.getLogger(__name__)


async def serve_socket(socket: WebSocket) -> None:
    """The first message has the session's token, which an address would leak into logs."""
    await socket.accept()
    try:
        first = await asyncio.wait_for(socket.receive_json(), _SECONDS_TO_INTRODUCE)
        if (visitor := visitors.find(first["token"])) is not None:
            connection = Connection(visitor)
            try:
                await connection.receive(first)
                await _exchange(socket, connection)
            finally:
                connection.close()
    except WebSocketDisconnect:
        return
    except (TimeoutError, *_MALFORMED) as error:
        _log.warning("The channel was closed on a browser that did not speak its protocol.", exc_info=error)
    if socket.client_state is socket.application_state is WebSocketState.CONNECTED:
        with suppress(WebSocketDisconnect):
            await socket.close()


async def _exchange(socket: WebSocket, connection: Connection) -> None:
    """Carry messages both ways, until either way ends."""

    async def listen() -> None:
        while True:
            await connection.receive(await socket.receive_json())

    async def speak() -> None:
        while report := await connection.next_report():
            await socket.send_text(report)

    tasks = [asyncio.create_task(listen()), asyncio.create_task(speak())]
    try:
        for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
            ended.result()
    finally:
        for task in tasks:
            task.cancel()


def send_file(key: str, name: str) -> Response:
    """Make one of the files that a visitor's panels offer now."""
    owners = (each for each in visitors.everyone() if secrets.compare_digest(each.file_key.encode(), key.encode()))
    visitor = next(owners, None)
    offers = [drawn.rendered.files | drawn.needs.files for drawn in list(visitor.drawn.values())] if visitor else []
    make = next((files[name] for files in offers if name in files), None)
    if visitor is None or make is None:
        return PlainTextResponse("The page no longer offers this file. Try again.", 404)
    try:
        with visitor.workplace.working(Urgency.JOB):
            content = make()
    except ValueError as refusal:
        return PlainTextResponse(str(refusal), 422)
    headers = {"Cache-Control": "no-store", "Content-Disposition": "attachment", "X-Content-Type-Options": "nosniff"}
    return Response(content, media_type=mimetypes.guess_type(name)[0] or "application/octet-stream", headers=headers)

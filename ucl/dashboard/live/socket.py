"""The websocket. Moves come in and are applied at once; a `Painter` answers from a thread of its own."""

import asyncio
import json
import threading
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from ucl._runtime.environment import Cancelled
from ucl.dashboard.live.painter import Painter
from ucl.dashboard.state import visitors
from ucl.dashboard.state.moves import apply_moves
from ucl.dashboard.state.session import acting_for

_SECONDS_TO_INTRODUCE, _SECONDS_TO_SEND = 30, 60


async def serve(socket: WebSocket) -> None:
    """The first message is the session's token, which an address would leak into logs."""
    await socket.accept()
    with suppress(WebSocketDisconnect, TimeoutError, KeyError, TypeError, ValueError, AttributeError, OverflowError):
        visitor = visitors.find(await asyncio.wait_for(socket.receive_text(), _SECONDS_TO_INTRODUCE))
        if visitor is None:
            await socket.close()
            return
        loop = asyncio.get_running_loop()

        def send(message: dict[str, Any]) -> None:
            """It waits, so that a slow line gets fewer frames and not a backlog."""
            text = json.dumps(message, separators=(",", ":"))
            try:
                asyncio.run_coroutine_threadsafe(socket.send_text(text), loop).result(_SECONDS_TO_SEND)
            except Exception:  # a closed socket is reported by several types
                raise Cancelled from None

        painter = Painter(visitor, send)
        threading.Thread(target=painter.run, daemon=True, name="painter").start()
        try:
            with acting_for(visitor):
                while True:
                    message = await socket.receive_json()
                    apply_moves(message)
                    painter.note_move(bool(message["isDragging"]), bool(message["hasTable"]))
        finally:
            painter.close()

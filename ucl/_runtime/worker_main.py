"""What runs inside a `Worker`: calls come as pickles on standard input, and answers go to standard output."""

import ctypes
import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO, Any

import psutil

from ucl._runtime.environment import Cancelled, working_with
from ucl._runtime.process import end_with, tune_heap

_PROGRESS_INTERVAL = 0.2
_PR_SET_PDEATHSIG = 1


class _Server:
    def __init__(self, answers: IO[bytes]) -> None:
        self._answers, self._sending = answers, threading.Lock()
        self._calls: SimpleQueue[list[Any]] = SimpleQueue()
        self._is_cancelled, self._reported_at = False, 0.0

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        self._send("ready", os.getpid())
        while True:
            self._send(*self._answer(*self._calls.get()))

    def _listen(self) -> None:
        try:
            while True:
                self._receive(*pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # the server is gone, so stop even in the middle of a call

    def _receive(self, kind: str, *call: Any) -> None:
        self._is_cancelled = kind == "cancel"
        if call:
            self._calls.put(list(call))

    def _answer(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        self._reported_at = time.monotonic()
        try:
            with working_with(observer=self._observe):
                return "result", pickle.dumps(function(*arguments), pickle.HIGHEST_PROTOCOL)
        except Cancelled:
            return ("cancelled",)
        except Exception as error:
            return "error", _pickled(error)

    def _observe(self, stage: str, fraction: float) -> bool:
        if time.monotonic() - self._reported_at > _PROGRESS_INTERVAL:
            self._reported_at = time.monotonic()
            self._send("progress", stage, fraction)
        return self._is_cancelled

    def _send(self, *message: Any) -> None:
        with self._sending:
            pickle.dump(message, self._answers, pickle.HIGHEST_PROTOCOL)
            self._answers.flush()


def _pickled(error: Exception) -> bytes:
    """A traceback can't be pickled, so its lines travel as the attribute `frames`."""
    frames = traceback.extract_tb(error.__traceback__)
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:  # a user's own kind of error
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.frames = list(frames)
    return pickle.dumps(copy)


def main() -> None:
    server_id, niceness, *modules = sys.argv[1:]
    tune_heap()
    if sys.platform == "linux":  # this signal arrives even during an import that compiles for minutes
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", int(niceness)))
    end_with(int(server_id))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a call prints must not mix with the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # On Windows, loading a compiled library hangs while another thread reads standard input.
    for module in modules:
        import_module(module)
    gc.freeze()
    try:
        _Server(answers).serve()
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    main()

"""A process that runs one call at a time, reports its progress, and can be stopped at any point.

`multiprocessing` would import the server's main script again in each child, and joblib can't stop a single call.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from ucl._runtime.environment import Cancelled, checkpoint

# Seconds that a cancelled call gets to reach a checkpoint. If it does, the process and its cache live on.
_GRACE = 0.7
_POLL = 0.04
# Linux kills a worker when the thread that started it ends, so all are started by one that lasts as long as the server.
_STARTER = ThreadPoolExecutor(1, "starter of workers")


class WorkerFailed(ValueError):
    """The process ended, or had to be ended, through no error of the call's own."""


class Worker:
    def __init__(self, *modules: str, niceness: int) -> None:
        """`modules` are imported at once. They must include all compiled libraries that the calls need."""
        self._messages: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
        self._started = threading.Event()
        self._process = _STARTER.submit(
            subprocess.Popen,
            [sys.executable, "-P", "-m", "ucl._runtime.worker_main", str(os.getpid()), str(niceness), *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            process_group=0 if os.name == "posix" else None,  # Ctrl+C is for the server, which stops its workers
        ).result()
        self._pid = self._process.pid
        threading.Thread(target=self._listen, daemon=True, name="worker's messages").start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def is_ready(self) -> bool:
        return self._started.is_set() and self.is_alive

    @property
    def memory(self) -> int:
        try:
            return psutil.Process(self._pid).memory_info().rss
        except psutil.Error:
            return 0

    def call(self, function: Callable[..., Any], *arguments: Any, watch: Callable[[], None] = lambda: None) -> Any:
        """The call's checkpoints are passed on here. `watch` runs while it lasts, and may raise to stop it."""
        while not self._started.wait(_POLL):
            checkpoint("starting a worker")
            watch()
        self._send("call", function, arguments)
        progress = ("", 0.0)
        while True:
            kind, *content = self._next_message()
            if kind == "result":
                return pickle.loads(content[0])
            if kind == "error":
                raise pickle.loads(content[0])
            if kind == "ended":
                self.kill()
                raise WorkerFailed("A worker process was killed, perhaps for lack of memory. Try again.")
            if kind == "progress":
                progress = (content[0], content[1])
            try:
                checkpoint(*progress)
                watch()
            except (Cancelled, Exception):
                self._stop_call()
                raise

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _stop_call(self) -> None:
        self._send("cancel")
        deadline = time.monotonic() + _GRACE
        while time.monotonic() < deadline:
            if self._next_message()[0] in ("result", "error", "cancelled"):
                return
        self.kill()

    def _next_message(self) -> tuple[Any, ...]:
        try:
            return self._messages.get(timeout=_POLL)
        except Empty:
            return ("nothing",)

    def _send(self, *message: Any) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # `_listen` reports a process that has gone
            pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as answers, suppress(EOFError, OSError, pickle.UnpicklingError):
            # On Windows, the process that was started is a virtual environment's launcher, and not the worker.
            _, self._pid = pickle.load(answers)
            self._started.set()
            while True:
                self._messages.put(pickle.load(answers))
        self._messages.put(("ended",))
        self._started.set()

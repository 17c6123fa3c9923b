"""Ending a helper process when the process that it works for has ended, however that ended."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_LOOKS = 0.3


def end_with(owner_id: int, before_exit: Callable[[], None] = lambda: None) -> None:
    def watch() -> None:
        with suppress(psutil.Error):
            owner = psutil.Process(owner_id)
            while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        before_exit()
        os._exit(0)

    threading.Thread(target=watch, daemon=True, name="watching the owner").start()

"""Saying how long a command will take, and showing that it is moving."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from tqdm import tqdm

from ucl._runtime.environment import working_with
from ucl.trials.costs import describe_seconds

_WORTH_SAYING = 10
_QUIET_SECONDS = 2


def announce(what: str, seconds: float, after_a_stop: str) -> None:
    if seconds > _WORTH_SAYING:
        click.echo(f"{what} will take {describe_seconds(seconds)}. Ctrl+C stops it; {after_a_stop}.", err=True)


@contextmanager
def ticking(bar: Any) -> Iterator[Any]:
    """Redraw a tqdm bar every few seconds, so that its clock runs even while one long step does."""
    is_over = threading.Event()

    def tick() -> None:
        while not is_over.wait(_QUIET_SECONDS):
            # After an error, `refresh` would keep its own lock, and the command would wait for that for ever.
            with bar.get_lock():
                try:
                    bar.refresh(nolock=True)
                except OSError:  # nobody reads any more, as after `| head`
                    bar.disable = True

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield bar
    finally:
        is_over.set()
        bar.close()


@contextmanager
def showing_stages() -> Iterator[None]:
    """A bar for the stage that the fits within are in. Quick ones show none."""
    layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} so far"
    with ticking(tqdm(total=100, desc="starting", bar_format=layout, delay=_QUIET_SECONDS)) as bar:

        def note(stage: str, fraction: float) -> None:
            bar.desc, bar.n = stage or bar.desc, round(100 * fraction)

        with working_with(observer=note):
            yield
        if bar.format_dict["elapsed"] > _QUIET_SECONDS:
            note("done", 1)
            bar.update(0)

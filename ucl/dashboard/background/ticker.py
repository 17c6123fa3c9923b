"""Knows when background work that is on show has moved on, and can redraw the page for it."""

from collections.abc import Callable, Hashable

import streamlit as st

_INTERVAL = 0.6


class Ticker:
    """Lives for one drawing of a page, or of one of its live parts."""

    def __init__(self) -> None:
        self._watched: list[tuple[Callable[[], Hashable], Hashable]] = []

    def watch(self, read: Callable[[], Hashable], seen: Hashable) -> None:
        """A redraw is due once `read()` differs from what has been `seen`."""
        self._watched.append((read, seen))

    def include(self, other: "Ticker") -> None:
        self._watched += other._watched

    def is_due(self) -> bool:
        return any(read() != seen for read, seen in self._watched)

    def start(self, is_paused: Callable[[], bool]) -> None:
        """The one fragment, which is always in the same place and draws nothing.

        Fragments that draw inside a page can arrive after its layout has changed, which crashes Streamlit's front end.
        """
        is_first_call = True

        @st.fragment(run_every=_INTERVAL)
        def tick() -> None:
            nonlocal is_first_call
            if not is_first_call and not is_paused() and self.is_due():
                st.rerun()
            is_first_call = False

        if self._watched:
            tick()

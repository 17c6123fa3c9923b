"""Redraws the page when background work that it shows has moved on.

There is one such fragment, always in the same place and drawing nothing. Fragments that draw inside a page can arrive
after its layout has changed, which crashes Streamlit's front end.
"""

from collections.abc import Callable, Hashable

import streamlit as st

_INTERVAL = 0.6


class Ticker:
    """Lives for one drawing of the page."""

    def __init__(self) -> None:
        self._watched: list[tuple[Callable[[], Hashable], Hashable]] = []

    def watch(self, read: Callable[[], Hashable], seen: Hashable) -> None:
        """Redraw once `read()` differs from what the page has `seen`."""
        self._watched.append((read, seen))

    def start(self) -> None:
        is_first_call = True

        @st.fragment(run_every=_INTERVAL)
        def tick() -> None:
            nonlocal is_first_call
            if not is_first_call and any(read() != seen for read, seen in self._watched):
                st.rerun()
            is_first_call = False

        if self._watched:
            tick()

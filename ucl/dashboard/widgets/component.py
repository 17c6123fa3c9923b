"""The one Streamlit component, through which assets/web draws charts, sliders and live text."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ucl.dashboard.state.drawing import drawing
from ucl.dashboard.state.session import session

# The scripts lie beside Streamlit's own, whatever prefix a proxy has put before both. While they load, a component may
# be called several times, and those calls must keep their order.
_LOADER = """
export default function (component) {
  const streamlit = document.querySelector('script[type="module"][src]').src;
  globalThis.uclScripts ??= import(new URL("../../ucl/web/main.js", streamlit).href);
  globalThis.uclScripts.then(
    (scripts) => scripts.render(component),
    () => (component.parentElement.textContent = "This part could not be loaded. Reload the page."),
  );
  return () => globalThis.uclScripts.then((scripts) => scripts.release(component), () => {});
}
"""


def origin() -> dict[str, float]:
    """Which state something was drawn from. The browser drops whatever is older than what it shows."""
    snapshot = drawing().snapshot
    return {"revision": snapshot.revision, "move": snapshot.move}


def mount(key: str, data: dict[str, Any], on_event: Callable[[Any], None] = lambda _: None) -> None:
    def dispatch() -> None:
        if message := st.session_state[key].get("event"):
            on_event(message)

    component = st.components.v2.component("ucl", js=_LOADER, isolate_styles=False)
    component(key=key, data=data, on_event_change=dispatch)


def mount_with_inbox(key: str, data: dict[str, Any], receive: Callable[[list[dict[str, Any]]], None]) -> None:
    """For a script with an outbox, which repeats its messages until they are confirmed. `receive` gets each once."""
    confirmed = session().confirmed

    def open_inbox(event: dict[str, Any]) -> None:
        sender, seen = confirmed.get(key, ("", 0))
        if new := [message for message in event["messages"] if event["sender"] != sender or message["number"] > seen]:
            confirmed[key] = (str(event["sender"]), int(new[-1]["number"]))
            receive(new)

    mount(key, data | {"confirmed": confirmed.get(key, ("", 0))}, open_inbox)

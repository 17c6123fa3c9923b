"""The one Streamlit component. It gives assets/web a place for a panel or for sliders, and carries no result."""

from typing import Any

import streamlit as st

# The scripts lie beside Streamlit's own, whatever prefix a proxy has put before both. While they load, a component may
# be called several times, and those calls must keep their order.
_LOADER = """
export default function (component) {
  const streamlit = document.querySelector('script[type="module"][src]').src;
  globalThis.uclPlotly ??= new Promise((onload, onerror) => {
    const src = new URL("../../ucl/plotly/plotly.min.js", streamlit).href;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  globalThis.uclScripts ??= import(new URL("../../ucl/web/main.js", streamlit).href);
  globalThis.uclScripts.then(
    (scripts) => scripts.render(component),
    () => (component.parentElement.textContent = "This part could not be loaded. Reload the page."),
  );
}
"""


def mount(key: str, data: dict[str, Any]) -> None:
    """`data["kind"]` says which of main.js's renderers takes it. Its trigger `rerun` runs the script again."""
    component = st.components.v2.component("ucl", js=_LOADER, isolate_styles=False)
    component(key=key, data=data, on_rerun_change=lambda: None)

// Stands in for the server on a page whose panels were computed beforehand (ucl/panels/standalone.py).
import { findFilesWith } from "./files.js";
import * as outbox from "./outbox.js";
import { drawPanels, restylePanels } from "./panels.js";
import { placePanel } from "./places.js";

/**
 * Read the page's data, and give its panels their places.
 * @param {(values: Loose) => void} onSet Told the values that the reader sets. Her other actions have no effect.
 * @returns {Promise<Prepared>}
 */
export async function openPrepared(onSet = () => {}) {
  const packed = await fetch(`data:;base64,${document.getElementById("ucl-prepared")?.textContent}`);
  /** @type {Prepared} */
  const prepared = await new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).json();
  findFilesWith((name) => prepared.files[name]);
  for (const parent of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-place]"))) {
    placePanel(parent, parent.dataset.place ?? "", parent.dataset.height ?? "");
  }
  outbox.carryWith(() => {
    const actions = outbox.pendingActions();
    outbox.confirm([outbox.sender, actions[actions.length - 1].number]);
    for (const action of actions) if (action.kind === "set") onSet(action.values);
    outbox.events.dispatchEvent(new Event("change"));
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restylePanels);
  return prepared;
}

/**
 * @param {Prepared} prepared
 * @param {PreparedState} state
 */
export function showState({ texts }, state) {
  /**
   * @template From, To
   * @param {Record<string, From>} record
   * @param {(value: From) => To} change
   */
  const mapped = (record, change) => Object.fromEntries(Object.entries(record).map(([key, v]) => [key, change(v)]));
  const panels = mapped(state.panels, ({ html, widgets, caption }) => ({
    ...{ html: texts[html], reads: [], isUnfinished: false, caption, upload: "" },
    widgets: mapped(widgets, (sections) => mapped(sections, (number) => texts[number])),
  }));
  drawPanels({ panels, outdated: mapped(panels, () => []) });
}

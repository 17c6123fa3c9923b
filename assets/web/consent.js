// A file that may hold rows of the visitor's own data says so before it is saved.
import { element } from "./elements.js";

/**
 * Return whether to save a file of this part of a panel. It asks only if the panel shows an upload.
 * @param {Element} part
 * @returns {Promise<boolean>}
 */
export async function maySave(part) {
  const name = /** @type {HTMLElement | null} */ (part.closest(".ucl-panel"))?.dataset.upload;
  if (!name) return true;
  const words = `This comes from your file ${name}, and may show its rows, names, texts or pictures to whoever gets it.`;
  const buttons = [
    element("button", { className: "ucl-button ucl-primary", value: "save" }, "Save it"),
    element("button", { className: "ucl-button" }, "Cancel"),
  ];
  const form = element("form", { method: "dialog", className: "ucl-line" }, ...buttons);
  const dialog = element("dialog", { className: "ucl-consent", ariaLabel: words }, element("p", {}, words), form);
  part.closest(".ucl-place")?.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  return dialog.returnValue === "save";
}

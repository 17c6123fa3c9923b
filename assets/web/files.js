// The files that panels offer: tables to save, sheets of pictures, and tables of neighbours.
import { element } from "./elements.js";

/** @type {(name: string) => string} */
let find;

/** @param {(name: string) => string} finder It returns the address of a file, by the name that a panel gave it. */
export function findFilesWith(finder) {
  find = finder;
}

/** @param {string} name */
export const addressOf = (name) => find(name);

/**
 * @param {Blob} content
 * @param {string} name
 */
export function saveBlob(content, name) {
  const link = element("a", { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10000);
}

/** @param {string} name The file's name among those that the panels offer. */
export async function saveFile(name, savedAs = name) {
  const answer = await fetch(addressOf(name)).catch(() => undefined);
  if (answer?.ok) return saveBlob(await answer.blob(), savedAs);
  sayNotSaved(savedAs, answer ? await answer.text() : "The server can't be reached. Try again.");
}

/**
 * The message stays until it is dismissed.
 * @param {string} name
 * @param {string} cause
 */
export function sayNotSaved(name, cause) {
  const close = element("button", { type: "button", onclick: () => banner.remove() }, "Close");
  const banner = element(
    "div",
    { className: "ucl-banner ucl-unsaved", role: "alert" },
    `${name} was not saved. ${cause}`,
    close,
  );
  document.body.append(banner);
  return banner;
}

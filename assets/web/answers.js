// A student's progress through the course without a server. Another page keeps it, and answers messages: scorm.js on a
// learning platform, and otherwise keeper.js in a hidden frame, because Firefox gives each file its own storage.
import { element } from "./elements.js";

const KEY = `ucl-course ${new URL(".", location.href).pathname}`;

/** @type {Promise<Window | null>} */
const keeper = new Promise((resolve) => {
  if (window.name === "ucl-scorm") return resolve(parent);
  const frame = element("iframe", { src: "marks.html", hidden: true, onload: () => resolve(frame.contentWindow) });
  document.body.append(frame);
});

/** Return what this file's own storage holds, which in Firefox may be marks from a site of an earlier release. */
function ownMarks() {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null; // the browser allows no storage
  }
}

/**
 * Give the keeper an answer, if there is one. It returns, for each lesson that she has revealed, whether her prediction
 * was right; null if she made none.
 * @param {Attempt} [attempt]
 * @returns {Promise<{ answers: [string, boolean | null][], isStored: boolean }>}
 */
export async function exchangeMarks(attempt) {
  const { port1, port2 } = new MessageChannel();
  (await keeper)?.postMessage({ attempt, ownMarks: ownMarks() }, "*", [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

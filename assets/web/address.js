// Writes the visitor's choices into the address, so that each state she rests at is one entry in the history.

/** What was last written. If the address differs from it, a link, the menu or Back has already made the entry. */
let written = "";

/** @param {string} query */
export function writeAddress(query) {
  const [now, wanted] = [location.pathname + location.search, `${location.pathname}?${query}`];
  if (now !== wanted) history[now === written ? "pushState" : "replaceState"]({}, "", wanted);
  written = wanted;
}

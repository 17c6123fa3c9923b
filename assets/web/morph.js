// Changes elements in place to match new HTML, so that focus, scroll positions and a click under way survive a redraw.

/**
 * @param {Node} old
 * @param {Node} fresh
 */
const isSameKind = (old, fresh) => old.nodeName === fresh.nodeName && keyOf(old) === keyOf(fresh);

/**
 * What tells widgets and buttons apart. A click must never end on a button that has turned into another.
 * @param {Node} node
 */
const keyOf = (node) =>
  node instanceof HTMLElement ? (node.dataset.widget ?? node.dataset.press ?? node.className) : "";

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  for (const { name } of [...old.attributes])
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
}

/**
 * What a widget has drawn inside its holder is left alone.
 * @param {Element} old
 * @param {Element | DocumentFragment} fresh
 */
export function morph(old, fresh) {
  const unused = [...old.childNodes];
  /** @type {ChildNode | null} */
  let previous = null;
  for (const child of [...fresh.childNodes]) {
    const at = unused.findIndex((node) => isSameKind(node, child));
    if (at < 0) {
      old.insertBefore(child, previous ? previous.nextSibling : old.firstChild);
      previous = child;
      continue;
    }
    for (const skipped of unused.splice(0, at)) skipped.remove();
    previous = /** @type {ChildNode} */ (unused.shift());
    if (previous instanceof Element && child instanceof Element) {
      copyAttributes(previous, child);
      if (!previous.hasAttribute("data-widget")) morph(previous, child);
    } else if (previous.nodeValue !== child.nodeValue) previous.nodeValue = child.nodeValue;
  }
  for (const node of unused) node.remove();
}

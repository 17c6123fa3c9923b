// Turns a part of the page into a PNG, by way of an SVG that holds a copy of it.
import { element } from "./elements.js";

/**
 * Return a copy that needs no style sheet, with each canvas as a picture.
 * @param {Node} node
 * @returns {Node}
 */
function frozen(node) {
  if (!(node instanceof Element)) return document.createTextNode(node.nodeValue?.replace(/\p{Cc}/gu, spaceFor) ?? "");
  const computed = getComputedStyle(node);
  if (computed.display === "none") return document.createTextNode("");
  const isCanvas = node instanceof HTMLCanvasElement;
  const copy = /** @type {Element} */ (isCanvas ? element("img", { src: node.toDataURL() }) : node.cloneNode());
  copy.setAttribute("style", Array.from(computed, (name) => `${name}:${computed.getPropertyValue(name)}`).join(";"));
  for (const name of ["aria-label", "data-unformatted", "data-shape"]) copy.removeAttribute(name);
  copy.append(...Array.from(node.childNodes, frozen));
  return copy;
}

/**
 * XML allows no control character but those that lay out text.
 * @param {string} mark
 */
const spaceFor = (mark) => ("\n\t".includes(mark) ? mark : " ");

/**
 * @param {HTMLElement} root
 * @param {number} density The PNG's pixels for each of the page's.
 * @returns {Promise<Blob | null>}
 */
export async function asPng(root, density) {
  const [width, height] = [root.offsetWidth, root.offsetHeight];
  const content = `<foreignObject width="100%" height="100%">${new XMLSerializer().serializeToString(frozen(root))}</foreignObject>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${content}</svg>`;
  const image = element("img", { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = element("canvas", { width: density * width, height: density * height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

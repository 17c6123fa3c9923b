// A pen that writes SVG. It has the few methods of a canvas's pen that maps are painted with.
import { element } from "./elements.js";

const ruler = /** @type {CanvasRenderingContext2D} */ (element("canvas").getContext("2d"));

/** @param {number} value */
const short = (value) => Math.round(100 * value) / 100;

/** @param {unknown} text */
const escaped = (text) =>
  String(text).replace(/[<>&"]|\p{Cc}/gu, (mark) => (mark < " " ? " " : `&#${mark.charCodeAt(0)};`));

/** @implements {Pen} */
export class SvgPen {
  /** @type {Pen["fillStyle"]} */
  fillStyle = "";
  /** @type {Pen["strokeStyle"]} */
  strokeStyle = "";
  lineWidth = 1;
  globalAlpha = 1;
  font = "";
  path = "";
  /** @type {string[]} */
  parts = [];

  /**
   * @param {string} tag
   * @param {Loose} attributes
   */
  add(tag, attributes, text = "") {
    const written = Object.entries({ ...attributes, opacity: this.globalAlpha }).map(
      ([name, value]) => `${name}="${typeof value === "number" ? short(value) : escaped(value)}"`,
    );
    this.parts.push(`<${tag} ${written.join(" ")}>${escaped(text)}</${tag}>`);
  }

  beginPath() {
    this.path = "";
  }

  closePath() {
    this.path += "Z";
  }

  /** @type {Pen["moveTo"]} */
  moveTo(x, y) {
    this.path += `M${short(x)} ${short(y)}`;
  }

  /** @type {Pen["lineTo"]} */
  lineTo(x, y) {
    this.path += `${this.path ? "L" : "M"}${short(x)} ${short(y)}`;
  }

  /**
   * It is written in two halves, since one arc of SVG can't end where it began.
   * @type {Pen["arc"]}
   */
  arc(x, y, radius, start, end) {
    this.lineTo(x + radius * Math.cos(start), y + radius * Math.sin(start));
    for (const angle of [(start + end) / 2, end]) {
      const to = [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
      this.path += `A${short(radius)} ${short(radius)} 0 0 1 ${to.map(short).join(" ")}`;
    }
  }

  fill() {
    this.add("path", { d: this.path, fill: this.fillStyle });
  }

  stroke() {
    this.add("path", { d: this.path, fill: "none", stroke: this.strokeStyle, "stroke-width": this.lineWidth });
  }

  /** @type {Pen["fillRect"]} */
  fillRect(x, y, width, height) {
    this.add("rect", { x, y, width, height, fill: this.fillStyle });
  }

  /** @type {Pen["fillText"]} */
  fillText(text, x, y) {
    const [, weight, size, family] = /^(\d+) (\S+) (.*)/.exec(this.font) ?? [];
    const style = `font-weight: ${weight}; font-size: ${size}; font-family: ${family}`;
    this.add("text", { x, y, fill: this.fillStyle, style }, text);
  }

  /** @param {string} text */
  measureText(text) {
    ruler.font = this.font;
    return ruler.measureText(text);
  }

  /**
   * @param {CanvasImageSource} source
   * @param {number[]} box The place in the picture, after the part of the source to take if it is not all of it.
   */
  drawImage(source, ...box) {
    const whole = /** @type {HTMLCanvasElement} */ (source);
    const [left, top, across, down] = box.length > 4 ? box : [0, 0, whole.width, whole.height];
    const part = element("canvas", { width: across, height: down });
    part.getContext("2d")?.drawImage(source, -left, -top);
    const [x, y, width, height] = box.slice(-4);
    this.add("image", { x, y, width, height, preserveAspectRatio: "none", href: part.toDataURL() });
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  toSvg(width, height) {
    const size = `width="${width}" height="${short(height)}" viewBox="0 0 ${width} ${short(height)}"`;
    return `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${this.parts.join("")}</svg>`;
  }
}

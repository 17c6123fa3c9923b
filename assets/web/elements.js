// Building HTML from users' text, which only ever becomes text nodes and attribute values.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Loose} properties
 * @param {(Node | string | false | null | undefined)[]} children Those that are false or empty are left out.
 */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) node.append(child);
  return node;
}

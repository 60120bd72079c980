// Every node is made here, and strings only ever become text nodes, so no document or query can become markup.

export const byId = (id) => document.getElementById(id);

/**
 * `element("p.hint", {title: "..."}, "text", child)`. Children that are null, false or empty are left out.
 * The property `key` names a node across redraws, for place.js.
 */
export function element(selector, { key, ...properties } = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  if (key) node.dataset.key = key;
  return fill(node, ...children);
}

export function fill(node, ...children) {
  const fragment = new DocumentFragment();
  // A long document has more children than a call can have arguments.
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

/** Leaves the same text alone, so that a screen reader does not say it again. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export const link = (href, ...children) => element("a", { href, key: href }, ...children);

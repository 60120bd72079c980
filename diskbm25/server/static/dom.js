// Every node is made here, and strings only ever become text nodes, so no document or query can become markup.

export const byId = (id) => document.getElementById(id);

/** `element("p.hint", {title: "..."}, "text", child)`. Children that are null, false or empty are left out. */
export function element(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter(Boolean));
  return node;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** Any stored value as text. */
export function asText(value, indent) {
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) return value.join(", ");
  return typeof value === "object" ? JSON.stringify(value, null, indent) : String(value);
}

export const titleOf = (id, stored) => clipped(asText(stored?.title ?? stored?.name ?? "").trim() || id, 200);

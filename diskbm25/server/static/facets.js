// The column of facets.

import { about } from "./about.js";
import { current } from "./address.js";
import { countRows, facetKeys, MOST_VALUES } from "./counts.js";
import { byId, element, fill } from "./dom.js";
import { isOrdered, isTime, narrowing } from "./filters.js";
import { keepingFocus } from "./place.js";
import { pathLabel } from "./source.js";
import { capitalised, clipped, number } from "./text.js";

const FIRST_ROWS = 6;
const LABELS = new Map([["ext", "File type"]]);

/** A facet's frame outlives its rows, so that a redraw never disturbs what is being typed in it. */
const frames = new Map();
const expanded = new Set();

export async function showFacets(signal) {
  const keys = facetKeys();
  const rows = await countRows(keys, signal);
  keepingFocus(() => {
    const shown = keys.map((key) => drawFacet(key, rows.get(key.name)));
    const { children } = byId("facets");
    const isSame = shown.length === children.length && shown.every((frame, n) => frame === children[n]);
    if (!isSame) fill(byId("facets"), shown);
  });
}

/** Makes the column's controls agree with the address. */
export function fillFilters() {
  const parameters = current();
  for (const control of byId("narrowing").querySelectorAll("input")) {
    if (control.type === "checkbox") control.checked = parameters.has(control.name, control.value);
    else control.value = parameters.get(control.name) ?? "";
  }
}

export function countFilters() {
  const count = narrowing().length;
  fill(byId("active"), count && String(count));
  byId("matching").hidden = current().has("similar");
}

function drawFacet(key, rows) {
  const identity = `${key.type} ${key.name}`;
  if (!frames.has(identity)) frames.set(identity, newFrame(key));
  const frame = frames.get(identity);
  const draw = () => fill(frame.querySelector(".rows"), rows ? choices(key, rows, draw) : tooMany(key));
  draw();
  const isBounded = current().get(`from.${key.name}`) || current().get(`to.${key.name}`);
  frame.hidden = rows?.length === 0 && !isBounded && !frame.contains(document.activeElement);
  return frame;
}

function newFrame(key) {
  const legend = element("legend", {}, clipped(LABELS.get(key.name) ?? capitalised(key.name), 60));
  return element("fieldset", { name: key.name }, legend, element("div.rows"), isOrdered(key) && bounds(key));
}

function bounds(key) {
  const boxes = ["from", "to"].map((side) => {
    const name = `${side}.${key.name}`;
    const [type, value] = [isTime(key) ? "date" : "text", current().get(name) ?? ""];
    const box = element("input", { name, key: name, type, value, ariaLabel: `${key.name} ${side}` });
    return element("label", {}, capitalised(side), box);
  });
  const open = boxes.some(({ control }) => control.value);
  return element("details.bounds", { open }, element("summary", {}, "Other range"), boxes);
}

function choices(key, rows, redraw) {
  const isExpanded = expanded.has(key.name);
  const shown = rows.filter(({ name, value }, n) => isExpanded || n < FIRST_ROWS || current().has(name, value));
  const onclick = () => {
    expanded[isExpanded ? "delete" : "add"](key.name);
    keepingFocus(redraw);
  };
  const label = isExpanded ? "Show fewer" : `Show ${rows.length - shown.length} more`;
  return [
    shown.map(choice),
    isExpanded && rows.length >= MOST_VALUES && element("p.small", {}, `For others, search for ${key.name}:value.`),
    rows.length > (isExpanded ? FIRST_ROWS : shown.length) &&
      element("button.plain", { type: "button", key: `more ${key.name}`, onclick }, label),
  ];
}

function choice({ name, value, label, count }) {
  const checked = current().has(name, value);
  // The API counts the hits of words, and not those of a likeness.
  const isCounted = count !== undefined && !current().has("similar");
  return element(
    "label.choice",
    {},
    element("input", { type: "checkbox", name, value, checked, key: `${name}=${value}` }),
    about.files && name === "is.folder" ? pathLabel(label) : element("bdi", {}, clipped(label, 80)),
    isCounted && element("span.count", {}, number(count)),
  );
}

const tooMany = ({ name }) => element("p.small", {}, `Its values cannot be counted here. Search for ${name}:value.`);

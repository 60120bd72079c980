// The whole document that the address names, in a dialog.

import { similarTo } from "./address.js";
import { get, latestOnly } from "./api.js";
import { asText, byId, clipped, element, fill, titleOf } from "./dom.js";

const MOST_CHARACTERS = 500_000; // of one value; laying out more freezes the tab
const nextSignal = latestOnly();

export async function showDocument(id, stats) {
  const signal = nextSignal();
  if (!id) return byId("viewer").close();
  try {
    const stored = await get("document", { id }, signal);
    open(
      titleOf(id, stored),
      element("dl", {}, Object.entries(stored).flatMap(entry)),
      !stats.store && element("p", {}, "This index keeps only ids. Rebuild it with its documents stored to see them."),
      element("a", { href: similarTo(id) }, "More like this"),
    );
  } catch (error) {
    if (!signal.aborted) open("This document cannot be shown", element("p", {}, error.message));
  }
}

function entry([key, value]) {
  const text = asText(value, 2);
  const cut = text.length > MOST_CHARACTERS && element("p.details", {}, "Cut short. /api/document gives all of it.");
  return [element("dt", {}, key), element("dd", { dir: "auto" }, clipped(text, MOST_CHARACTERS), cut)];
}

function open(title, ...body) {
  fill(byId("viewer-title"), title);
  fill(byId("viewer-body"), ...body);
  if (!byId("viewer").open) byId("viewer").showModal();
}

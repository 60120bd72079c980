// "/" goes to the search box, the arrows move between it and the hits, and n and p move between a document's matches.

import { byId } from "./dom.js";
import { step } from "./matches.js";

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("skipped").open) return;
  if (byId("viewer").open) inDocument(event);
  else inResults(event);
}

function inDocument({ key }) {
  if (key === "n") step(1);
  if (key === "p") step(-1);
}

function inResults(event) {
  const query = byId("query");
  if (event.key === "/" && !event.target.matches("input:not([type=checkbox]), select")) {
    event.preventDefault();
    query.focus();
    query.select();
  }
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [query, ...byId("hits").querySelectorAll(".title")];
  const here = stops.indexOf(event.target.closest("li")?.querySelector(".title") ?? event.target);
  if (by && here >= 0 && stops[here + by]) {
    event.preventDefault();
    stops[here + by].focus();
  }
}

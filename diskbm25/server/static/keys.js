// "/" goes to the search box, and the arrows move between it and the hits.

import { byId } from "./dom.js";

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("viewer").open) return;
  const query = byId("query");
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    query.focus();
    query.select();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [query, ...byId("hits").querySelectorAll(".title")];
  const here = stops.indexOf(event.target.closest("li")?.querySelector(".title") ?? event.target);
  if (step && here >= 0 && stops[here + step]) {
    event.preventDefault();
    stops[here + step].focus();
  }
}

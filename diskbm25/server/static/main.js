// Controls and links change the address, and `render` makes the page agree with it.

import { current, searching, toggling } from "./address.js";
import { byId } from "./dom.js";
import { fillFilters } from "./facets.js";
import { endTyping, leaveDocument, push, type } from "./history.js";
import { onKey } from "./keys.js";
import { step } from "./matches.js";
import { byKey } from "./place.js";
import { follow, render } from "./render.js";
import { onToken } from "./token.js";
import { wasDismissed } from "./viewer.js";

const TYPING_PAUSE_MS = 40;
const POLLING_MS = 400;
const WIDE = matchMedia("(min-width: 48rem)");

const toTheTop = () => scrollTo(0, 0);
const pauses = new Map(); // Each box has its own, so that typing in one loses nothing from another.

function onInput({ target }) {
  if (!target.name) return;
  if (target.matches("select, [type=checkbox]")) {
    const { name, value, checked } = target;
    push(target.type === "checkbox" ? toggling(name, value, checked) : searching({ [name]: value }));
    render(null);
  } else {
    clearTimeout(pauses.get(target));
    pauses.set(target, setTimeout(searchAsTyped, TYPING_PAUSE_MS, target));
  }
}

function searchAsTyped(control) {
  const isQuery = control === byId("query");
  type(control, searching({ [control.name]: control.value, ...(isQuery && { similar: "" }) }));
  render(isQuery ? toTheTop : null);
}

function followAddress(onArrival) {
  pauses.forEach(clearTimeout);
  endTyping();
  byId("query").value = current().get("q") ?? "";
  fillFilters();
  render(onArrival);
}

/** Puts the focus and the scroll back as they were when this step of history was left. */
function resume() {
  const { focus, scroll } = history.state ?? {};
  if (current().has("doc")) return;
  if (scroll !== undefined) scrollTo(0, scroll);
  (byKey(focus) ?? (document.activeElement === document.body ? byId("query") : null))?.focus({ preventScroll: true });
}

/** The link that was followed is gone, and the keyboard must not be left nowhere. */
function land(key) {
  if (current().has("doc") || document.activeElement === byId("query")) return;
  const hit = byKey(key);
  (hit ?? byId("hits").querySelector(".title") ?? byId("query")).focus({ preventScroll: true });
  if (hit) hit.scrollIntoView({ block: "center" });
  else toTheTop();
}

function onClick(event) {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  push(link.getAttribute("href"), link.dataset.key);
  if (link.closest("#top")) byId("query").focus();
  followAddress(() => land(link.leadsTo));
}

async function poll() {
  try {
    if (!document.hidden) await follow();
  } finally {
    setTimeout(poll, POLLING_MS);
  }
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(pauses.get(byId("query")));
  searchAsTyped(byId("query"));
  endTyping();
});
byId("viewer").addEventListener("close", () => wasDismissed() && leaveDocument());
byId("next-match").addEventListener("click", () => step(1));
byId("previous-match").addEventListener("click", () => step(-1));
byId("show-skipped").addEventListener("click", () => byId("skipped").showModal());
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
}
document.addEventListener("input", onInput);
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
addEventListener("popstate", () => followAddress(resume));
WIDE.addEventListener("change", () => (byId("narrowing").open = WIDE.matches));
onToken(follow);

byId("narrowing").open = WIDE.matches;
followAddress(resume);
poll();

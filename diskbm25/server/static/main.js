// Controls and links change the address, and `render` makes the page agree with it.

import { changed, current } from "./address.js";
import { get, hasToken, latestOnly, setToken } from "./api.js";
import { byId, counted, element, fill } from "./dom.js";
import { filterControl } from "./filters.js";
import { onKey } from "./keys.js";
import { clearResults, showNotice, showResults } from "./results.js";
import { showDocument } from "./viewer.js";

const TYPING_PAUSE_MS = 80;
const nextSignal = latestOnly();
const controls = () => [...byId("search").querySelectorAll("[name]")];

let stats; // the index's fields and filters, once known
let drawn; // the search whose hits are showing, so that opening a document leaves them and their focus alone
let typingIn; // a run of keystrokes in one control is one step of history
let pause;

async function render() {
  const signal = nextSignal();
  const search = changed({ doc: "" });
  const query = current().get("q");
  document.title = query ? `${query} – diskbm25` : "diskbm25";
  try {
    if (!stats?.documents) await learnIndex(signal);
    countFilters();
    showDocument(current().get("doc"), stats);
    if (search === drawn) return;
    drawn = null;
    await showResults(stats, signal);
    drawn = search;
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === 401) return askForToken();
    const retry = element("button", { onclick: render }, "Try again");
    showNotice("The search failed", error.message, element("span.action", {}, retry));
  }
}

async function learnIndex(signal) {
  const known = stats;
  stats = await get("stats", {}, signal);
  fill(byId("size"), counted(stats.documents, "document"));
  if (known) return;
  const added = Object.entries(stats.filters).map(([key, type]) => filterControl(key, type));
  byId("filters").append(...added);
  fillControls(added.flatMap((control) => [...control.querySelectorAll("[name]")]));
}

function askForToken() {
  clearResults();
  fill(byId("refusal"), hasToken() ? "That token was refused. Try again." : "Enter the one that it was started with.");
  byId("unlock").hidden = false;
  byId("token").focus();
}

function fillControls(which = controls()) {
  for (const control of which) control.value = current().get(control.name) ?? "";
  if (countFilters()) byId("narrowing").open = true;
}

function countFilters() {
  const count = controls().filter(({ name, value }) => name !== "q" && !name.startsWith("key.") && value).length;
  fill(byId("active"), count && String(count));
  return count;
}

function remember(address, replace) {
  if (address !== changed({})) history[replace ? "replaceState" : "pushState"](null, "", address);
}

function searchAsTyped(control) {
  const values = Object.fromEntries(controls().map(({ name, value }) => [name, value]));
  const keepsSimilar = control.name.includes("."); // only the index's filters apply to it
  const address = changed({ ...values, page: "", doc: "", ...(keepsSimilar ? {} : { similar: "" }) });
  if (address !== changed({})) {
    remember(address, typingIn === control);
    typingIn = control;
  }
  return render();
}

function followAddress() {
  clearTimeout(pause);
  typingIn = null;
  fillControls();
  return render();
}

byId("search").addEventListener("input", ({ target }) => {
  clearTimeout(pause);
  pause = setTimeout(searchAsTyped, TYPING_PAUSE_MS, target);
});

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(pause);
  drawn = null;
  searchAsTyped(controls().includes(document.activeElement) ? document.activeElement : byId("query"));
  typingIn = null;
});

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(byId("token").value.trim());
  event.target.reset();
  event.target.hidden = true;
  byId("query").focus();
  render();
});

byId("viewer").addEventListener("close", () => byId("viewer").open || remember(changed({ doc: "" })));
byId("viewer").addEventListener("mousedown", ({ target }) => target === byId("viewer") && target.close());

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  remember(link.getAttribute("href"));
  await followAddress();
  if (current().has("doc") || document.activeElement === byId("query")) return;
  // The link is gone, and the keyboard must not be left nowhere.
  (byId("hits").querySelector(".title") ?? byId("query")).focus({ preventScroll: true });
  scrollTo(0, 0);
});

document.addEventListener("keydown", onKey);
addEventListener("popstate", followAddress);
followAddress();

// The view in which someone pastes a paragraph, and picks a paper for each of its open markers.

import { get, latestOnly, post } from "./api.js";
import { byId, fill, say } from "./dom.js";
import { markerChoices, withPicks } from "./picks.js";
import { askForToken, hidePrompt, onToken } from "./token.js";

const newSearch = latestOnly();
const newListing = latestOnly();
let answered = null; // This is the text that the markers on show were found in, with the server's reply.

function showTrouble(text) {
  byId("trouble").hidden = !text;
  say(byId("trouble"), text ?? "");
}

function report(error) {
  if (error.name === "AbortError") return;
  if (error.status === 401) askForToken();
  else showTrouble(error.message);
}

async function findPapers() {
  const text = byId("draft").value;
  const request = { text, format: byId("format").value || null, method: byId("method").value || null };
  newListing();
  showTrouble(null);
  byId("choosing").hidden = byId("outcome").hidden = true;
  say(byId("progress"), "Finding papers…");
  try {
    answered = { text, ...(await post("cite", request, newSearch())) };
  } catch (error) {
    if (error.name !== "AbortError") say(byId("progress"), "");
    return report(error);
  }
  const { markers, note } = answered;
  showTrouble(note);
  say(byId("progress"), summary(markers));
  fill(byId("markers"), markers.map(markerChoices));
  byId("choosing").hidden = byId("outcome").hidden = !markers.length;
  if (markers.length) await showPicks();
}

function summary(markers) {
  if (!markers.length) return "The text has no open marker. Keys that the library has are left alone.";
  const weak = markers.filter((marker) => marker.weak).length;
  return `${markers.length} open ${markers.length === 1 ? "marker" : "markers"}, ${weak} weak.`;
}

async function showPicks() {
  const text = withPicks(answered.text, answered.markers, byId("markers"));
  byId("filled").value = text;
  byId("entries").value = "";
  say(byId("copied"), "");
  try {
    byId("entries").value = (await post("bibliography", { text, format: answered.format }, newListing())).bibtex;
  } catch (error) {
    report(error);
  }
}

/** A page that is not served from this machine or over HTTPS has no clipboard. */
async function copy(box) {
  try {
    await navigator.clipboard.writeText(box.value);
    say(byId("copied"), "Copied.");
  } catch {
    box.select();
    say(byId("copied"), "It is selected. Press Ctrl+C or ⌘C to copy it.");
  }
}

const checkToken = () => get("health").then(hidePrompt, report);

byId("asking").addEventListener("submit", (event) => {
  event.preventDefault();
  findPapers();
});
byId("draft").addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) byId("asking").requestSubmit();
});
byId("draft").addEventListener("input", () => {
  if (answered) say(byId("progress"), "The text has changed. Find papers again to take that in.");
});
byId("markers").addEventListener("change", showPicks);
byId("copy-filled").addEventListener("click", () => copy(byId("filled")));
byId("copy-entries").addEventListener("click", () => copy(byId("entries")));
onToken(checkToken);
checkToken();

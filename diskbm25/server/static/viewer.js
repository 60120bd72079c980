// The document that the address names, in a dialog.

import { about, groupsByFile } from "./about.js";
import { changed, current, NO_DOCUMENT, similarTo } from "./address.js";
import { get, ifRefused, PATIENCE_MS } from "./api.js";
import { contents } from "./contents.js";
import { byId, element, fill, link } from "./dom.js";
import { replace } from "./history.js";
import { marked, unmarked } from "./marks.js";
import { findMatches, step } from "./matches.js";
import { keepingPlace } from "./place.js";
import { ask, typed } from "./query.js";
import { scoreDetails } from "./score.js";
import { details, isPart, pathOf, placeOf, titleAndFields } from "./source.js";
import { direction } from "./text.js";

const TRACED_CHARACTERS = 1000;

let shown = null; // This is {address, version, hit} while the dialog is open.

export async function showDocument(signal) {
  const id = current().get("doc");
  if (!id) return hideDocument();
  const isOpen = byId("viewer").open && shown?.address === changed({});
  const { version } = about;
  if (isOpen && shown.version === version) return;
  const wanted = isOpen && shown.hit ? await traced(shown.hit, signal) : id;
  const waiting = isOpen ? undefined : setTimeout(drawWaiting, PATIENCE_MS);
  const hit = await fetchDocument(wanted, signal).finally(() => clearTimeout(waiting));
  if (current().get("doc") !== id || (isOpen && !byId("viewer").open)) return; // It was closed meanwhile.
  if (hit && hit.id !== id) replace(changed({ doc: hit.id }));
  shown = { address: changed({}), version, hit };
  if (!hit) drawMissing();
  else if (isOpen) redraw(hit);
  else drawAtFirstMatch(hit);
}

export function hideDocument() {
  shown = null;
  byId("viewer").close();
  for (const part of ["viewer-title", "viewer-body", "match"]) fill(byId(part));
}

/** Whether the reader closed the dialog, and not the page. */
export const wasDismissed = () => shown !== null && !byId("viewer").open;

/** An edit renumbers a file's passages, so the one that is being read is found again by its words. */
async function traced(hit, signal) {
  const q = hit.excerpts.text?.text.slice(0, TRACED_CHARACTERS).toWellFormed();
  if (!isPart(hit) || !q) return hit.id;
  const where = groupsByFile() && { path: pathOf(hit) };
  const { hits } = await get("search", { q, where, width: "0" }, signal);
  const parts = hits.filter((each) => pathOf(each) === pathOf(hit));
  const unchanged = parts.filter(({ document }) => document.text === hit.excerpts.text.text);
  return (unchanged.find(({ id }) => id === hit.id) ?? unchanged[0] ?? parts[0] ?? hit).id;
}

/** Gives null if the index has no such document. A query that is refused just marks nothing. */
async function fetchDocument(id, signal) {
  const [found, explanation] = await Promise.all([
    ask("marks", { id }, signal)
      .catch(ifRefused(() => get("marks", { id, all: true }, signal)))
      .catch(ifRefused(() => null)),
    typed() && ask("explain", { id }, signal).catch(ifRefused(() => null)),
  ]);
  return found && { id, ...found, explanation };
}

function drawHead(title, source, score) {
  fill(byId("viewer-title"), marked(title)).dir = direction(title.text);
  fill(byId("viewer-source"), source);
  fill(byId("viewer-score"), score);
  if (!byId("viewer").open) byId("viewer").showModal();
}

function draw(hit) {
  const [title] = titleAndFields(hit);
  const place = !hit.excerpts.text?.highlights.length && placeOf(hit); // Otherwise each match gives its own.
  const like = element("a", { href: similarTo(hit.id), key: "like this" }, "More like this");
  const score = hit.explanation && scoreDetails(hit.explanation, hit.explanation, "viewer");
  drawHead(title, [details(hit, title), place && element("span", {}, place), like], score);
  fill(byId("viewer-body"), contents(hit));
}

function drawAtFirstMatch(hit) {
  draw(hit);
  byId("viewer-body").scrollTop = 0;
  const wanted = Number(current().get("line"));
  findMatches((line) => placeOf(hit, line), (marks) => marks.findIndex(({ line }) => line >= wanted));
  step(0);
}

function redraw(hit) {
  const body = byId("viewer-body");
  const heightOf = (mark) => mark?.getBoundingClientRect().top ?? 0;
  const height = heightOf(body.querySelector(".current"));
  keepingPlace(body, body, (block) => block.textContent, () => draw(hit));
  findMatches((line) => placeOf(hit, line), (marks) => {
    const distances = marks.map((mark) => Math.abs(heightOf(mark) - height));
    return distances.indexOf(Math.min(...distances));
  });
}

function drawNotice(heading, ...words) {
  drawHead(unmarked(heading));
  fill(byId("viewer-body"), element("p", {}, words));
  findMatches(() => "", () => 0);
}

function drawWaiting() {
  shown = { address: null };
  drawNotice("Waiting for the server…", "The document will show as soon as it answers.");
}

function drawMissing() {
  const onward = link(changed(NO_DOCUMENT), "Back to the results");
  drawNotice("This document is no longer in the index", "It may have been deleted or renamed. ", onward);
}

// Makes the page agree with the address and with the index's latest commit.

import { about, learn } from "./about.js";
import { changed, current, NO_DOCUMENT } from "./address.js";
import { ApiError, latestOnly } from "./api.js";
import { byId, link } from "./dom.js";
import { countFilters, showFacets } from "./facets.js";
import { showHints } from "./hints.js";
import { Problem } from "./problem.js";
import { showNotice, showResults } from "./results.js";
import { drawOrders } from "./sorting.js";
import { listSkipped, showDisconnected, showIndex, startWaiting, stopWaiting } from "./status.js";
import { capitalised, direction } from "./text.js";
import { askForToken, hidePrompt } from "./token.js";
import { hideDocument, showDocument } from "./viewer.js";

const nextSignal = latestOnly();

let drawn = null; // This is {search, version} for the hits that show, so that opening one leaves them alone.
let isInterrupted = true; // This is whether the last try failed for a reason that may pass.
let arrive = null;

/** `onArrival` runs once the hits are there, unless another call brings its own first. */
export async function render(onArrival = arrive) {
  arrive = onArrival;
  const signal = nextSignal();
  const query = current().get("q") ?? "";
  document.title = query ? `${query} – diskbm25` : "diskbm25";
  byId("query").dir = direction(query);
  countFilters();
  if (drawn?.search !== changed(NO_DOCUMENT)) startWaiting(() => (drawn = null));
  if (!about.version) return; // `follow` calls again when the index is known.
  isInterrupted = false;
  try {
    await Promise.all([showDocument(signal), showSearch(signal)]);
  } catch (error) {
    if (!signal.aborted) interrupt(error);
  }
}

/** Asks whether the index has changed or the server is back, and redraws if so. */
export async function follow() {
  try {
    const hasChanged = await learn();
    hidePrompt();
    showIndex();
    if (hasChanged) listSkipped();
    if (hasChanged || isInterrupted) await render();
  } catch (error) {
    if (error.status === 401 || !drawn) interrupt(error);
    else showDisconnected(); // What is being read is left alone.
  }
}

async function showSearch(signal) {
  const view = { search: changed(NO_DOCUMENT), version: about.version };
  const isDrawn = drawn?.search === view.search && drawn.version === view.version;
  if (!isDrawn) drawOrders();
  const showHits = async () => {
    if (!isDrawn) await showResults(signal).catch(explainRefusal);
    signal.throwIfAborted();
    stopWaiting();
    arrive?.();
    arrive = null;
  };
  if (drawn?.search !== view.search) drawn = null;
  const asides = isDrawn ? [] : [showFacets(signal).catch(unlessProblem), showHints(signal)];
  await Promise.all([showHits(), ...asides]);
  drawn = view;
}

function unlessProblem(error) {
  if (!(error instanceof Problem)) throw error;
}

/** Asking again would not help with these, so each comes with a link to something that works. */
function explainRefusal(error) {
  if (error instanceof Problem) return showNotice(error.message, error.advice, link(error.href, error.action));
  if (![400, 414, 431].includes(error.status)) throw error;
  const advice = "It may be too long, or have a filter that does not fit.";
  showNotice("This search cannot be run", advice, link("?", "Start again"));
}

function interrupt(error) {
  if (!(error instanceof ApiError)) throw error;
  stopWaiting();
  [drawn, isInterrupted] = [null, true];
  if (error.status === 401) {
    hideDocument();
    askForToken();
  } else if (error.status) {
    showNotice("The server cannot search just now", `${capitalised(error.message)} This page will keep trying.`);
  } else {
    showDisconnected();
    showNotice("The server does not answer", "Check that diskbm25 serve is still running. This page will keep trying.");
  }
}

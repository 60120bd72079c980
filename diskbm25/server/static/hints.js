// The line under the search box: ways to finish the last word, and "did you mean".

import { about } from "./about.js";
import { searching } from "./address.js";
import { get, ifRefused } from "./api.js";
import { byId, element, fill, link } from "./dom.js";
import { keepingFocus } from "./place.js";
import { typed } from "./query.js";
import { clipped } from "./text.js";

const MOST_COMPLETIONS = 5;
const LAST_WORD = /[\p{L}\p{N}\p{M}]+$/u;

export async function showHints(signal) {
  const hints = typed() && about.stats.positions && (await hintsFor(typed(), signal).catch(ifRefused(() => null)));
  keepingFocus(() => fill(byId("hints"), hints));
}

async function hintsFor(q, signal) {
  const last = LAST_WORD.exec(q)?.[0];
  const { words } = last ? await get("complete", { q: last, k: MOST_COMPLETIONS }, signal) : { words: [] };
  // A word that is still being typed is no misspelling.
  const [head, tail] = words.length ? [q.slice(0, -last.length), last] : [q, ""];
  const { suggestion } = head.trim() ? await get("suggest", { q: head }, signal) : {};
  if (suggestion) {
    const corrected = link(searching({ q: suggestion + tail }), element("bdi", {}, clipped(suggestion + tail, 80)));
    return element("p", {}, "Did you mean ", corrected, "?");
  }
  return words
    .filter((word) => word !== last.toLowerCase())
    .map((word) => element("a.completion", { href: searching({ q: `${head}${word} ` }), key: `hint ${word}` }, word));
}

// Fetches the page of hits that the address asks for.

import { groupsByFile } from "./about.js";
import { backToSearch, changed, current } from "./address.js";
import { get } from "./api.js";
import { allOf, conditions } from "./filters.js";
import { Problem } from "./problem.js";
import { ask, typed, wordOptions } from "./query.js";
import { order } from "./sorting.js";
import { isPart, pathOf } from "./source.js";

export const PAGE_SIZE = 10;
const LAST_PAGE = 10_001; // The API passes over no more hits than come before it.
const MOST_PASSAGES = 3;

export const noSuchPage = () =>
  new Problem("There is no such page", "", changed({ page: "" }), "Go to the first page");

/** Gives {groups, total, page, more, isGrouped, took}. A group is {passages, total}. */
export async function fetchHits(signal) {
  const page = Number(current().get("page") || 1);
  if (!Number.isInteger(page) || page < 1 || page > LAST_PAGE) throw noSuchPage();
  const isOneFile = current().has("is.path");
  const isGrouped = groupsByFile() && !isOneFile;
  const reply = await rank(
    {
      ...narrowed(),
      k: PAGE_SIZE + 1, // One more than a page tells whether another follows.
      offset: (page - 1) * PAGE_SIZE,
      sort: order(),
      group_by: isGrouped && "path",
    },
    signal,
  );
  const hits = reply.hits.slice(0, PAGE_SIZE);
  const groups = isGrouped
    ? await Promise.all(hits.map((hit) => withItsFile(hit, signal)))
    : [...Map.groupBy(hits, (hit) => (!isOneFile && pathOf(hit)) || hit).values()].map(asGroup);
  const more = reply.hits.length > PAGE_SIZE && page < LAST_PAGE;
  return { groups, total: reply.total, page, more, isGrouped, took: reply.took_ms };
}

const narrowed = (...more) => ({ ...wordOptions(), where: allOf([...conditions(), ...more]), excerpts: true });

const asGroup = (passages) => ({ passages, total: passages.length });

async function rank(parameters, signal) {
  const id = current().get("similar");
  if (!id) return ask("search", { ...parameters, count: true }, signal);
  try {
    return await get("similar", { id, ...parameters }, signal);
  } catch (error) {
    if (error.status !== 404) throw error;
    throw new Problem("That document is no longer in the index", "", backToSearch(), "Back to the search");
  }
}

/** Adds the other passages of a hit's file that match. */
async function withItsFile(hit, signal) {
  if (!typed() || !isPart(hit)) return asGroup([hit]);
  const parameters = { ...narrowed({ path: pathOf(hit) }), k: MOST_PASSAGES, count: true };
  const { hits, total } = await ask("search", parameters, signal);
  // Every passage has its file's title, so one with no match of its own adds nothing.
  const own = hits.filter((each, n) => n === 0 || each.excerpts?.text?.highlights.length);
  return own.length ? { passages: own, total: own.length < hits.length ? own.length : total } : asGroup([hit]);
}

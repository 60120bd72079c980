// Runs the search in the address, and draws its page of hits or says why there is none.

import { changed, current, pageNumber } from "./address.js";
import { get } from "./api.js";
import { byId, clipped, counted, element, fill } from "./dom.js";
import { where } from "./filters.js";
import { hitItem } from "./hit.js";

const PAGE_SIZE = 10;

const link = (changes, text) => element("a", { href: changed(changes) }, text);
const key = (name) => element("kbd", {}, name);

function draw({ summary = [], notice, hits = [], pages = [] }) {
  fill(byId("summary"), summary);
  fill(byId("notice"), notice);
  fill(byId("hits"), hits);
  fill(byId("pages"), pages);
}

export const clearResults = () => draw({});

export function showNotice(heading, ...advice) {
  draw({ notice: element("div.notice", {}, element("h2", {}, heading), element("p", {}, ...advice)) });
}

export async function showResults(stats, signal) {
  const parameters = current();
  const [q, similar, page] = [parameters.get("q")?.trim(), parameters.get("similar"), pageNumber()];
  if (!q && !similar) return showWelcome(stats);

  // One more than a page tells whether another follows.
  const shared = { k: PAGE_SIZE + 1, offset: (page - 1) * PAGE_SIZE, where: where(stats.filters, parameters) };
  const words = { q, match: parameters.get("match"), exclude: parameters.get("exclude"), count: true };
  const reply = await (similar
    ? get("similar", { id: similar, ...shared }, signal)
    : get("search", { ...words, ...shared }, signal));
  const hits = reply.hits.slice(0, PAGE_SIZE);
  if (!hits.length) return showNothing(parameters, stats);

  // A hit that has been deleted meanwhile just goes without bars.
  const explain = ({ id }) => (similar ? null : get("explain", { q, id }, signal).catch(() => null));
  const explanations = await Promise.all(hits.map(explain));
  signal.throwIfAborted();

  const took = `${reply.took_ms.toFixed(reply.took_ms < 10 ? 1 : 0)} ms`;
  draw({
    summary: similar
      ? ["Documents like ", element("bdi", {}, clipped(similar, 80)), ` · ${took} · `, backToSearch()]
      : `${counted(reply.total, "result")} · ${took}`,
    hits: hits.map((hit, n) => hitItem(hit, explanations[n], hits[0].score, stats.filters)),
    pages: pager(page, reply.hits.length > PAGE_SIZE, reply.total),
  });
}

const backToSearch = () => link({ similar: "", page: "" }, "Back to the search");

function pager(page, more, total) {
  if (page === 1 && !more) return [];
  const of = total ? ` of ${Math.ceil(total / PAGE_SIZE).toLocaleString("en")}` : "";
  return [
    page > 1 ? link({ page: page > 2 ? page - 1 : "" }, "Previous") : element("span"),
    element("span", {}, `Page ${page}${of}`),
    more ? link({ page: page + 1 }, "Next") : element("span"),
  ];
}

function showWelcome(stats) {
  if (!stats.documents) return showNotice("This index is empty", "Add documents with diskbm25 index, then search.");
  const keys = [key("/"), " goes to the search box, ", key("↓"), key("↑"), " move through results."];
  const fields = new Intl.ListFormat("en").format(Object.keys(stats.fields));
  showNotice("Type to search", `Words are looked for in ${fields}.`, element("span.keys", {}, keys));
}

function showNothing(parameters, stats) {
  const narrowing = [...parameters.keys()].filter((name) => /^(match$|exclude$|(key|is|from|to)\.)/.test(name));
  if (pageNumber() > 1) {
    showNotice("There is no such page", link({ page: "" }, "Go to the first page"));
  } else if (narrowing.length) {
    const cleared = Object.fromEntries(narrowing.map((name) => [name, ""]));
    showNotice("No results with these filters", link(cleared, "Clear the filters"));
  } else if (parameters.get("similar")) {
    showNotice("No other document shares its words", backToSearch());
  } else if (!stats.documents) {
    showWelcome(stats);
  } else {
    showNotice("No results", "Finish the word, or try others. Only whole words match, and the commonest are ignored.");
  }
}

// Draws the page of hits, or says why there is none.

import { about } from "./about.js";
import { backToSearch, changed, current, searching } from "./address.js";
import { byId, element, fill, link } from "./dom.js";
import { narrowing, withoutFilters } from "./filters.js";
import { hitItem } from "./hit.js";
import { fetchHits, noSuchPage, PAGE_SIZE } from "./hits.js";
import { keepingPlace } from "./place.js";
import { typed } from "./query.js";
import { isPart } from "./source.js";
import { clipped, counted, number } from "./text.js";

function draw({ summary, notice, hits, pages }) {
  keepingPlace(document.documentElement, byId("hits"), (item) => item.dataset.key, () => {
    fill(byId("summary"), summary);
    fill(byId("notice"), notice);
    fill(byId("hits"), hits);
    fill(byId("pages"), pages);
  });
}

export function showNotice(heading, advice, action) {
  const parts = [advice, action].map((part) => part && element("p", {}, part));
  draw({ notice: element("div.notice", {}, element("h2", {}, heading), parts) });
}

export async function showResults(signal) {
  const found = await fetchHits(signal);
  if (!found.groups.length) return showNothing(found.page);
  if (found.groups.some(({ passages }) => isPart(passages[0]))) byId("counting").hidden = false;
  draw({ summary: summary(found), hits: found.groups.map(hitItem), pages: pager(found) });
}

function summary({ total, isGrouped, took }) {
  const [similar, path] = [current().get("similar"), current().get("is.path")];
  const named = (text) => element("bdi", {}, clipped(text, 80));
  if (similar) return ["Documents like ", named(similar), " · ", back(similar)];
  const count = element("b", {}, counted(total, isGrouped ? "file" : "result"));
  const time = ` · ${took.toFixed(took < 10 ? 1 : 0)} ms`;
  if (path) return [count, " in ", named(path), " · ", link(searching({ "is.path": "" }), "All files")];
  return [count, time, narrowing().length > 0 && [" · ", clearing()]];
}

const clearing = () => link(withoutFilters(), "Clear the filters");
const back = (id) => element("a", { href: backToSearch(), key: "back", leadsTo: `hit ${id}` }, "Back to the search");

function pager({ page, more, total }) {
  if (page === 1 && !more) return [];
  const of = total ? ` of ${number(Math.ceil(total / PAGE_SIZE))}` : "";
  return [
    page > 1 ? link(changed({ page: page > 2 ? page - 1 : "" }), "Previous") : element("span"),
    element("span", {}, `Page ${number(page)}${of}`),
    more ? link(changed({ page: page + 1 }), "Next") : element("span"),
  ];
}

function showNothing(page) {
  if (!about.stats.documents) return showNotice("This index is empty", "Documents show here once they are added.");
  if (page > 1) throw noSuchPage();
  if (narrowing().length) return showNotice("No results with these filters", "", clearing());
  if (!typed()) return showNotice("No other document shares its words", "", back(current().get("similar")));
  showNotice("No results", "Try other words. The very commonest, such as “the”, are not searched for.");
}

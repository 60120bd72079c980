// One result: its title, snippet and details, and its score as bars by term.

import { changed, current, similarTo } from "./address.js";
import { asText, clipped, element, titleOf } from "./dom.js";
import { testedName } from "./filters.js";

const MOST_BARS = 5;

/** `best` is the page's top score, which a full bar stands for. */
export function hitItem(hit, explanation, best, filters) {
  const title = titleOf(hit.id, hit.document);
  const names = new Set(Object.entries(filters).map(([key, type]) => testedName(key, type, current())));
  const details = [...names].filter(Boolean).map((name) => {
    const values = valuesAt(hit.document, name);
    return [name, (values.some((value) => typeof value === "boolean") ? `${name}: ` : "") + asText(values)];
  });
  const [heading, snippet] = markedText(hit, title);
  if (title !== hit.id) details.unshift(["id", hit.id]);
  return element(
    "li",
    {},
    element(
      "article",
      {},
      element("h2", { dir: "auto" }, element("a.title", { href: changed({ doc: hit.id }) }, heading)),
      element("p.snippet", { dir: "auto" }, snippet),
      element(
        "p.details",
        {},
        details.map(([key, text]) => text && element("bdi", { title: key }, clipped(text, 60))),
        element("a", { href: similarTo(hit.id) }, "More like this"),
      ),
    ),
    element(
      "div.score",
      {},
      element("p.total", {}, element("span", {}, "Score"), element("span", {}, figure(hit.score))),
      explanation && shares(explanation).map((share) => bar(share, best)),
    ),
  );
}

/** The values that a dotted name leads to, by the library's rule: through lists, and by the longest key first. */
function valuesAt(value, name) {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, name));
  if (typeof value !== "object" || value === null) return [];
  if (Object.hasOwn(value, name)) return [value[name]].flat(Infinity).filter((item) => item !== null);
  for (let cut = name.length - 1; cut >= 0; cut--) {
    const key = name.slice(0, cut);
    if (name[cut] === "." && Object.hasOwn(value, key)) return valuesAt(value[key], name.slice(cut + 1));
  }
  return [];
}

/** A snippet runs through the fields with " | " between them. Where it starts with the title, that is said once. */
function markedText({ snippet, highlights }, title) {
  const characters = [...snippet]; // the server counts code points, and JavaScript's strings count UTF-16 units
  const part = (from, to) => marked(characters, highlights, from, to);
  if (!`${snippet} | `.startsWith(`${title} | `)) return [title, part(0, characters.length)];
  const split = [...title].length;
  return [part(0, split), part(split + " | ".length, characters.length)];
}

function marked(characters, highlights, from, to) {
  const text = (start, end) => characters.slice(start, end).join("");
  const pieces = [];
  let done = from;
  for (const [start, end] of highlights.filter(([start]) => start >= from && start < to)) {
    pieces.push(text(done, start), element("mark", {}, text(Math.max(done, start), end)));
    done = end;
  }
  return [...pieces, text(done, to)];
}

/** The largest first, with the smallest summed into one. */
function shares({ terms, documents }) {
  const all = terms
    .filter(({ tf }) => tf > 0)
    .sort((left, right) => right.share - left.share)
    .map(({ term, share, tf, df, idf }) => ({
      term,
      share,
      why: `${term}: counted ${tf}× here, and in ${df} of ${documents} documents (idf ${figure(idf)})`,
    }));
  if (all.length <= MOST_BARS) return all;
  const rest = all.splice(MOST_BARS - 1);
  const share = rest.reduce((sum, { share }) => sum + share, 0);
  return [...all, { term: `${rest.length} more`, share, why: rest.map(({ term }) => term).join(", ") }];
}

function bar({ term, share, why }, best) {
  const length = element("span.length");
  length.style.width = `${(100 * share) / (best || 1)}%`;
  const track = element("span.track", {}, length);
  return element("p.bar", { title: why }, element("bdi", {}, term), track, element("span", {}, figure(share)));
}

const figure = (number) => (number > 0 && number < 0.005 ? "<0.01" : number.toFixed(2));

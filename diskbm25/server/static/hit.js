// One result: its title, where it is from, and the passages of it that match.

import { changed, similarTo } from "./address.js";
import { element, link } from "./dom.js";
import { inOneLine } from "./marks.js";
import { typed } from "./query.js";
import { scoreDetails } from "./score.js";
import { details, pathOf, placeOf, titleAndFields } from "./source.js";
import { counted, direction } from "./text.js";

const MOST_FIELDS = 2;

/** `passages` are a file's hits, best first, or else one document. `total` is how many the file has. */
export function hitItem({ passages, total }) {
  const [best] = passages;
  const [title] = titleAndFields(best);
  const opening = element("a.title", { href: changed({ doc: best.id }), key: `hit ${best.id}` }, inOneLine(title));
  const rest = total - passages.length;
  return element(
    "li",
    { key: `item ${pathOf(best) ?? best.id}` },
    element("h2", { dir: direction(title.text) }, opening),
    element("p.details", {}, details(best, title)),
    passages.map(snippets),
    element(
      "div.actions",
      {},
      typed() && scoreDetails(best),
      element("a", { href: similarTo(best.id), key: `like ${best.id}` }, "More like this"),
      rest > 0 && link(changed({ "is.path": pathOf(best), page: "" }), `${counted(rest, "more passage")} in this file`),
    ),
  );
}

/** Those fields that have a match, or else the longest. */
function snippets(hit) {
  const [, fields] = titleAndFields(hit);
  const matching = fields.filter(([, { highlights }]) => highlights.length).slice(0, MOST_FIELDS);
  const longest = fields.toSorted(([, left], [, right]) => right.text.length - left.text.length).slice(0, 1);
  return (matching.length ? matching : longest).map(([name, excerpt]) => {
    const line = excerpt.lines?.[0];
    const [place, key] = [placeOf(hit, line), `place ${name} ${hit.id}`];
    return element(
      "div.passage",
      {},
      element("p.snippet", { dir: direction(excerpt.text) }, inOneLine(excerpt)),
      place && element("a.place", { href: changed({ doc: hit.id, line }), key }, place),
      !place && fields.length > 1 && element("span.place", {}, name),
    );
  });
}

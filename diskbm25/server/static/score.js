// A score, which opens to show what each term gave to it.

import { element, fill } from "./dom.js";
import { ask } from "./query.js";
import { counted, number } from "./text.js";

const figure = (value) => (value > 0 && value < 0.005 ? "<0.01" : value.toFixed(2));

/** The explanation is fetched when it is first opened, unless it is given. */
export function scoreDetails({ id, score }, explanation = null, within = "list") {
  const why = element("div.why", {}, explanation && shares(explanation));
  const ontoggle = async ({ target }) => {
    if (!target.open || why.hasChildNodes()) return;
    fill(why, await ask("explain", { id }).then(shares, () => element("p", {}, "This score cannot be explained now.")));
  };
  const summary = element("summary", { key: `score ${within} ${id}` }, "Score ", element("b", {}, figure(score)));
  return element("details.score", { key: `why ${within} ${id}`, ontoggle }, summary, why);
}

function shares({ terms, documents, score }) {
  return terms
    .filter(({ tf }) => tf > 0)
    .sort((left, right) => right.share - left.share)
    .map(({ term, share, tf, df }) => {
      const reason = `Counted ${number(tf)}× here, and in ${number(df)} of ${counted(documents, "document")}`;
      const length = element("span.length");
      length.style.width = `${(100 * share) / (score || 1)}%`;
      return element(
        "p.bar",
        {},
        element("bdi", {}, term),
        element("span.track", {}, length),
        element("b", {}, figure(share)),
        element("span.reason", {}, reason),
      );
    });
}

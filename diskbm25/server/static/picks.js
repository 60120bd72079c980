// Each marker as a group of radio buttons, and the text that the checked ones make.

import { element } from "./dom.js";

const CONTEXT_CHARACTERS = 200;

/** A confident paper is picked at first, and a weak marker is left open. */
export function markerChoices({ line, text, weak, papers, context }, number) {
  const picked = !weak && papers[0].replacement !== null ? 0 : -1;
  const radio = (value, disabled) =>
    element("input", { type: "radio", name: `marker-${number}`, value, checked: value === picked, disabled });
  const verdict = weak && element("span.weak", {}, papers.length ? "Weak match" : "No paper found");
  const points = [...context];
  const words = points.length > CONTEXT_CHARACTERS ? `${points.slice(0, CONTEXT_CHARACTERS).join("")}…` : context;
  return element(
    "fieldset.marker",
    {},
    element("legend", {}, `Marker ${number + 1}, line ${line} `, element("code", {}, text), " ", verdict),
    words && element("p.context.small", { dir: "auto" }, words),
    papers.map((paper, rank) => element("label.paper", {}, radio(rank, paper.replacement === null), about(paper))),
    papers.length > 0 && element("label.paper.small", {}, radio(-1, false), "Leave it open"),
  );
}

function about({ id, title, authors, year, words, replacement }) {
  const families = authors.map((name) => name.split(",")[0]);
  const byline = families.length > 2 ? `${families[0]} et al.` : families.join(" and ");
  return element(
    "span.about",
    {},
    element("span", { dir: "auto" }, title || id),
    element("span.small", { dir: "auto" }, [byline, year, id].filter(Boolean).join(" · ")),
    words.length > 0 && element("span.small", {}, `Matched: ${words.join(", ")}`),
    replacement === null && element("span.small", {}, "Its id cannot be written as a key."),
  );
}

export function withPicks(text, markers, choices) {
  const points = [...text]; // The server counts code points, and JavaScript's strings count UTF-16 units.
  let [pieces, at] = [[], 0];
  markers.forEach(({ start, end, papers }, number) => {
    const paper = papers[choices.querySelector(`[name=marker-${number}]:checked`)?.value];
    if (!paper) return;
    pieces.push(points.slice(at, start).join(""), paper.replacement);
    at = end;
  });
  return [...pieces, points.slice(at).join("")].join("");
}

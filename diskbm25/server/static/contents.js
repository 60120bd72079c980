// A whole document as it is read: its searched fields with their marks, and then its other values.

import { about } from "./about.js";
import { element } from "./dom.js";
import { marked } from "./marks.js";
import { pathOf, titleAndFields } from "./source.js";
import { asText, clipped, direction } from "./text.js";

const MOST_CHARACTERS = 100_000; // This bounds a value that is not searched. The server bounds the others.
const SHORT_TITLE = 60; // The heading may have to cut a longer one, so it is also given in full.
const PLACES = ["id", "path", "line", "page", "ext", "folder", "modified"]; // The heading gives these.

export function contents(hit) {
  const [title, fields] = titleAndFields(hit);
  const values = Object.entries(hit.document).filter(([key]) => !(pathOf(hit) && PLACES.includes(key)));
  return [
    title.text.length > SHORT_TITLE && element("h3.whole", { dir: direction(title.text) }, title.text),
    fields.map(([name, excerpt]) => [
      fields.length > 1 && element("h3", {}, name),
      paragraphs(excerpt),
      excerpt.more && element("p.note", {}, "The rest is too long to show here."),
    ]),
    values.length > 0 && element("dl", {}, values.map(entry)),
    !about.stats.store &&
      element("p.note", {}, "This index keeps only ids. Rebuild it with its documents stored to see them."),
  ];
}

/** Each paragraph has its own direction, and is something that the reader's place can be held by. */
function paragraphs(excerpt) {
  const groups = [[]];
  for (const piece of marked(excerpt)) {
    const [first, ...others] = typeof piece === "string" ? piece.split(/\n\s*\n/) : [piece];
    groups.at(-1).push(first);
    for (const other of others) groups.push([other]);
  }
  return groups.map((pieces) => {
    const paragraph = element("p.text", {}, pieces);
    return Object.assign(paragraph, { dir: direction(paragraph.textContent) });
  });
}

function entry([key, value]) {
  const text = clipped(asText(value, 2), MOST_CHARACTERS);
  return [element("dt", {}, key), element("dd", { dir: direction(text) }, text)];
}

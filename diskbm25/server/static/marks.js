// The server's excerpts as text with marks.

import { element } from "./dom.js";

/** Gives [text, mark, text, ...]. Each mark knows its line in the file, if it has one. */
export function marked({ text, highlights, lines }) {
  let [unit, point] = [0, 0];
  // The server counts code points, and JavaScript's strings count UTF-16 units.
  const upTo = (end) => {
    const start = unit;
    for (; point < end; point++) unit += text.codePointAt(unit) > 0xffff ? 2 : 1;
    return text.slice(start, unit);
  };
  const pieces = highlights.flatMap(([start, end], n) => [
    upTo(start),
    element("mark", { line: lines?.[n] }, upTo(end)),
  ]);
  return [...pieces, text.slice(unit)];
}

/** The same on one line, with an ellipsis wherever the field was cut. */
export function inOneLine(excerpt) {
  const pieces = marked(excerpt).map((piece) => (typeof piece === "string" ? flattened(piece) : piece));
  return [excerpt.start > 0 && "…", pieces, excerpt.more && "…"];
}

/** Markdown's signs before a heading go, and a dot parts paragraphs that would otherwise run together. */
const flattened = (text) => text.replace(/^#{1,6} /gm, "").replace(/(?<=[^\s.!?:])\n\s*\n(?=.)/g, " · ");

export const unmarked = (text) => ({ text, highlights: [] });

// Steps through the marks of the open document.

import { byId, say } from "./dom.js";
import { number } from "./text.js";

let marks = [];
let position = 0;
let placeOf = () => "";

/** Takes up the marks that are now drawn. `place` words a mark's line, and `choose` picks the present mark. */
export function findMatches(place, choose) {
  [marks, placeOf] = [[...byId("viewer-body").querySelectorAll("mark")], place];
  byId("stepper").hidden = !marks.length;
  select(Math.max(0, choose(marks)));
}

export function step(by) {
  if (!marks.length) return;
  select((position + by + marks.length) % marks.length);
  marks[position].scrollIntoView({ block: "center" });
}

function select(next) {
  marks[position]?.classList.remove("current");
  position = next;
  if (!marks.length) return;
  marks[position].classList.add("current");
  const place = placeOf(marks[position].line);
  say(byId("match"), `${number(position + 1)} of ${number(marks.length)}${place && ` · ${place}`}`);
}

// What a document is called, and where it comes from.

import { about } from "./about.js";
import { element } from "./dom.js";
import { isTime } from "./filters.js";
import { marked, unmarked } from "./marks.js";
import { asText, clipped, day, number } from "./text.js";

const TITLES = ["title", "name"];
const MOST_DETAILS = 4;

/** The file that a document is or is a part of, if any. */
export const pathOf = ({ id, document }) =>
  about.files && typeof document?.path === "string" && id.startsWith(document.path) ? document.path : null;

/** A mailbox's first message is a part too, though its id is the bare path. */
export const isPart = (hit) => pathOf(hit) !== null && (pathOf(hit) !== hit.id || hit.document.message === 1);

/** Gives the title as an excerpt, and the excerpts of the other fields as [name, excerpt]. */
export function titleAndFields(hit) {
  const { id, document, excerpts = {} } = hit;
  const textOf = (name) => excerpts[name]?.text ?? asText(document?.[name] ?? "");
  const name = TITLES.find((each) => textOf(each).trim());
  const title = excerpts[name] ?? unmarked(clipped(name ? textOf(name) : id, 300));
  return [title, Object.entries(excerpts).filter(([each]) => each !== name && !(pathOf(hit) && each === "name"))];
}

/** "page 3" or "line 40". Without a match's line, a passage is placed by its first. */
export function placeOf(hit, line) {
  if (!pathOf(hit)) return "";
  if (Number.isInteger(hit.document.page)) return `page ${number(hit.document.page)}`;
  const shown = line ?? (isPart(hit) && hit.excerpts?.text?.lines && hit.document.line);
  return shown ? `line ${number(shown)}` : "";
}

/** The folders give way when there is no room, and the file's name never does. */
export function pathLabel(path, nameExcerpt) {
  const cut = path.lastIndexOf("/") + 1;
  const name = path.slice(cut);
  const isMarked = nameExcerpt && name.startsWith(nameExcerpt.text);
  return element(
    "span.path",
    { title: path },
    element("span.folders", {}, path.slice(0, cut)),
    element("bdi.name", {}, isMarked ? [marked(nameExcerpt), name.slice(nameExcerpt.text.length)] : name),
  );
}

/** A file's path and date, or a record's id and its first few filter values. */
export function details(hit, title) {
  const path = pathOf(hit);
  const keys = about.keys.filter(({ name }) => !(path && (name === "ext" || name === "folder")));
  const values = keys.map((key) => detail(key, valuesAt(hit.document, key.name))).filter(Boolean);
  return [
    path ? pathLabel(path, hit.excerpts?.name) : title.text !== hit.id && element("bdi", {}, clipped(hit.id, 60)),
    values.slice(0, MOST_DETAILS).map((text) => element("bdi", {}, clipped(text, 60))),
  ];
}

/** A key that holds both dates and times, as `date` does among notes and mail, has no one type. */
const isIsoTime = (value) => typeof value === "string" && /^\d{4}-\d\d-\d\dT\d\d:/.test(value);

/** A word speaks for itself, but a number or a truth needs its key. */
function detail(key, values) {
  if (!values.length) return "";
  const text = asText(values.map((value) => (isTime(key) || isIsoTime(value) ? day(value) : value)));
  return key.type === "str" || key.name === "modified" ? text : `${key.name}: ${text}`;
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

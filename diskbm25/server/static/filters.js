// The filters in the address, and the `where` that they stand for.
// is.KEY is a value and in.KEY a range such as 10..20, which lacks its upper edge. Any one of them will do.
// from.KEY and to.KEY are bounds that were typed, and include their ends.

import { keyNamed } from "./about.js";
import { current, searching } from "./address.js";
import { Problem } from "./problem.js";
import { clipped } from "./text.js";

const FILTER = /^(is|in|from|to)\.(.+)$/s;
const INTEGER = /^[-+]?\d+$/;
const EXPECTED = { int: "a whole number", float: "a number", bool: "yes or no", date: "a date", datetime: "a date" };

export const isTime = ({ type }) => type.startsWith("date");
export const isOrdered = (key) => isTime(key) || key.type === "int" || key.type === "float";

/** Gives {parameter, side, name, text} for each filter in the address. */
export function chosen() {
  return [...current()].flatMap(([parameter, text]) => {
    const [, side, name] = FILTER.exec(parameter) ?? [];
    return side && (text || side === "is") ? [{ parameter, side, name, text }] : [];
  });
}

/** The parameters that narrow the search. */
export const narrowing = () => [
  ...chosen().map(({ parameter }) => parameter),
  ...["match", "exclude"].filter((name) => current().get(name)),
];

export const withoutFilters = () => searching(Object.fromEntries(narrowing().map((name) => [name, ""])));

/** The conditions on every key but `ignored`, which must all hold. Throws a Problem for one that cannot be used. */
export function conditions(ignored) {
  const kept = chosen().filter(({ name }) => name !== ignored);
  const groups = Map.groupBy(kept, ({ side, name }) => `${side === "in" ? "is" : side}.${name}`);
  return [...groups.values()].map((filters) => ({ $or: filters.map(condition) }));
}

export const allOf = (parts) => (parts.length ? { $and: parts } : null);

function condition({ parameter, side, name, text }) {
  const key = keyNamed(name);
  const refuse = (advice) => {
    throw new Problem("This filter cannot be used", advice, searching({ [parameter]: "" }), "Remove the filter");
  };
  if (!key) refuse(`This index has no filter named “${clipped(name, 60)}”.`);
  const read = (part) =>
    operand(part, key.type) ?? refuse(`${name} takes ${EXPECTED[key.type]}, and “${clipped(part, 60)}” is not one.`);
  if (side === "is") return { [name]: { $in: key.untyped ? readings(text) : [read(text)] } };
  if (side === "from") return { [name]: { $gte: read(text) } };
  if (side === "to") return { [name]: { $lte: read(key.type === "datetime" ? endOfDay(text) : text) } };
  const [low, high] = text.split("..");
  return { [name]: { $exists: true, ...(low && { $gte: read(low) }), ...(high && { $lt: read(high) }) } };
}

const endOfDay = (text) => (/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T23:59:59.999999` : text);

/** A filter of any type may hold 7 as a number or as text, and the address cannot say which. */
const readings = (text) => ["str", "bool", "float"].map((type) => operand(text, type)).filter((v) => v !== undefined);

/** Gives undefined for a text that does not fit the type. */
function operand(text, type) {
  const trimmed = text.trim();
  const whole = INTEGER.test(trimmed) ? BigInt(trimmed) : undefined; // A double has too few digits.
  const fits = whole !== undefined && whole === BigInt.asIntN(64, whole);
  if (type === "bool") return /^(true|false)$/.test(trimmed) ? trimmed === "true" : undefined;
  if (type === "int") return fits ? whole : undefined;
  if (type === "float") return fits ? whole : trimmed && Number.isFinite(Number(trimmed)) ? Number(trimmed) : undefined;
  if (type.startsWith("date")) return isDate(trimmed) ? trimmed : undefined;
  return text;
}

/** Date.parse takes February 30 for a day in March, so the day must also come back the same. */
const isDate = (text) =>
  /^(?!0000)\d{4}-\d\d-\d\d/.test(text) &&
  !Number.isNaN(Date.parse(text)) &&
  new Date(text.slice(0, 10)).toISOString().startsWith(text.slice(0, 10));

// A control for each of the index's filters, and the `where` that they stand for.

import { element } from "./dom.js";

const RANGES = ["int", "float", "date", "datetime"];

/** Whether a filter stands for many keys, as meta.* does. */
export const isPattern = (key, type) => type === "any" && (key === "*" || key.endsWith(".*"));

export function filterControl(key, type) {
  const caption = element("span", {}, key);
  if (type === "bool") {
    const options = [new Option("Either", ""), new Option("Yes", "true"), new Option("No", "false")];
    return element("label", {}, caption, element("select", { name: `is.${key}` }, options));
  }
  if (isPattern(key, type)) {
    const box = (side, placeholder) =>
      element("input", { name: `${side}.${key}`, ariaLabel: `${key} ${side}`, placeholder, dir: "auto" });
    return element("fieldset.pattern", {}, element("legend", {}, key), box("key", "Key"), "=", box("is", "Exactly"));
  }
  if (!RANGES.includes(type)) {
    return element("label", {}, caption, element("input", { name: `is.${key}`, placeholder: "Exactly", dir: "auto" }));
  }
  const end = (side, placeholder) =>
    element("input", {
      name: `${side}.${key}`,
      type: type.startsWith("date") ? "date" : "text",
      ariaLabel: `${key} ${side}`,
      placeholder,
    });
  return element(`fieldset.${type}`, {}, element("legend", {}, key), end("from", "From"), "–", end("to", "To"));
}

/** As JSON, or "" for none. */
export function where(filters, parameters) {
  const conditions = [];
  for (const [key, type] of Object.entries(filters)) {
    const name = testedName(key, type, parameters);
    for (const [side, operator] of Object.entries({ is: "$eq", from: "$gte", to: "$lte" })) {
      const text = parameters.get(`${side}.${key}`)?.trim();
      if (!name || !text) continue;
      const untyped = type === "any" && side === "is";
      const test = untyped ? `"$in":[${readings(text)}]` : `"${operator}":${operand(text, type, side)}`;
      conditions.push(`{${JSON.stringify(name)}:{${test}}}`);
    }
  }
  return conditions.length ? `{"$and":[${conditions}]}` : "";
}

/** The name that a filter's controls test. Under a pattern it is the key that was typed, whole or in part, if any. */
export function testedName(key, type, parameters) {
  if (!isPattern(key, type)) return key;
  const [stem, typed] = [key.slice(0, -1), parameters.get(`key.${key}`)?.trim()];
  return typed && (typed.startsWith(stem) ? typed : stem + typed);
}

/** A filter of any type may hold 7 as a number or as text, and what is typed could mean either. */
function readings(text) {
  const types = ["str", "bool", "int"];
  return [...new Set(types.map((type) => String(operand(text, type))))];
}

/** What does not fit the type goes as a string, and the server says what the filter takes. */
function operand(text, type, side) {
  if (type === "bool" && /^(true|false)$/.test(text)) return text;
  if (type === "int" && /^-?\d+$/.test(text)) return BigInt(text); // a double has too few digits
  if ((type === "int" || type === "float") && Number.isFinite(Number(text))) return Number(text);
  const wholeDay = type === "datetime" && side === "to" && /^\d{4}-\d\d-\d\d$/.test(text);
  return JSON.stringify(wholeDay ? `${text}T23:59:59.999999` : text);
}

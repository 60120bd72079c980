// A control for each of the index's filters, and the `where` that they stand for.

import { element } from "./dom.js";

const RANGES = ["int", "float", "date", "datetime"];

export function filterControl(key, type) {
  const caption = element("span", {}, key);
  if (type === "bool") {
    const options = [new Option("Either", ""), new Option("Yes", "true"), new Option("No", "false")];
    return element("label", {}, caption, element("select", { name: `is.${key}` }, options));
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
    for (const [side, operator] of Object.entries({ is: "$eq", from: "$gte", to: "$lte" })) {
      const text = parameters.get(`${side}.${key}`)?.trim();
      if (text) conditions.push(`{${JSON.stringify(key)}:{"${operator}":${operand(text, type, side)}}}`);
    }
  }
  return conditions.length ? `{"$and":[${conditions}]}` : "";
}

/** What does not fit the type goes as a string, and the server says what the filter takes. */
function operand(text, type, side) {
  if (type === "bool" && /^(true|false)$/.test(text)) return text;
  if (type === "int" && /^-?\d+$/.test(text)) return BigInt(text); // a double has too few digits
  if ((type === "int" || type === "float") && Number.isFinite(Number(text))) return Number(text);
  const wholeDay = type === "datetime" && side === "to" && /^\d{4}-\d\d-\d\d$/.test(text);
  return JSON.stringify(wholeDay ? `${text}T23:59:59.999999` : text);
}

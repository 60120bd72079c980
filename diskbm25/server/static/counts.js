// The rows of each facet: its values or ranges, and how many hits each has.

import { about, keyNamed } from "./about.js";
import { current } from "./address.js";
import { ifRefused } from "./api.js";
import { allOf, chosen, conditions, isTime } from "./filters.js";
import { ask, wordOptions } from "./query.js";
import { day } from "./text.js";

export const MOST_VALUES = 50;
const MOST_FACETS = 12;
const AGES = { "Past year": 365, "Past month": 30, "Past week": 7 };
const DAY_MS = 86_400_000;

/** Those that are in use are kept, however many there are. */
export function facetKeys() {
  const useful = about.keys.filter((key) => !key.unique || key.edges.length).slice(0, MOST_FACETS);
  const names = new Set([...useful, ...chosen()].map(({ name }) => name));
  return [...names].map(keyNamed).filter(Boolean);
}

/** Gives a Map from each key's name to its rows, or to null if its values are too many to count. */
export async function countRows(keys, signal) {
  const inUse = new Set(chosen().map(({ name }) => name));
  // A key's own choice is left out of its counts, so that its other values can still be added.
  const batches = Map.groupBy(keys, ({ name }) => (inUse.has(name) ? name : null));
  const counted = await Promise.all([...batches].map(([ignored, batch]) => count(batch, ignored, signal)));
  return new Map(counted.flat());
}

async function count(keys, ignored, signal) {
  const parameters = {
    keys: Object.fromEntries(keys.map((key) => [key.name, allEdges(key)])),
    limit: MOST_VALUES,
    where: allOf(conditions(ignored)),
    ...wordOptions(),
  };
  const reply = await ask("facets", parameters, signal).catch(ifRefused(() => null));
  if (reply) return keys.map((key) => [key.name, rows(key, reply.facets[key.name])]);
  if (keys.length === 1) return [[keys[0].name, null]];
  return (await Promise.all(keys.map((key) => count([key], ignored, signal)))).flat();
}

const isAge = (key) => about.files && key.name === "modified";
const daysAgo = (days) => new Date(Date.now() - days * DAY_MS).toISOString().slice(0, 10);
const innerEdges = (key) => (isAge(key) ? Object.values(AGES).map(daysAgo) : key.edges);

/** The first and last ranges are open, so they reach as far as the type does. */
function allEdges(key) {
  const edges = innerEdges(key);
  if (!edges.length) return null;
  if (isTime(key)) return ["0001-01-01", ...edges, "9999-12-31"];
  return key.type === "int" ? [-(2n ** 63n), ...edges, 2n ** 63n - 1n] : [-1e308, ...edges, 1e308];
}

/** Gives {name, value, label, count} for each checkbox. One that is ticked stays even if no hit has it. */
function rows(key, counts) {
  const found = innerEdges(key).length ? ranges(key, counts) : counts.map((each) => valueRow(key, each));
  const ticked = chosen()
    .filter(({ side, name }) => name === key.name && (side === "is" || side === "in"))
    .map(({ side, text }) => (side === "is" ? valueRow(key, { value: text }) : rangeRow(key, ...text.split(".."))));
  const listed = new Map();
  for (const row of [...found, ...ticked]) {
    const same = listed.get(row.name + row.value); // Under `any`, 7 and "7" share a row.
    listed.set(row.name + row.value, same ? { ...same, count: (same.count ?? 0) + (row.count ?? 0) } : row);
  }
  return [...listed.values()].filter((row) => row.count || current().has(row.name, row.value));
}

function valueRow(key, { value, count }) {
  const text = String(value);
  const special = key.type === "bool" ? { true: "Yes", false: "No" }[text] : isTime(key) && day(text);
  const blank = about.files && key.name === "folder" ? "(top level)" : "(none)";
  return { name: `is.${key.name}`, value: text, label: special || text || blank, count };
}

function ranges(key, counts) {
  const edges = innerEdges(key);
  if (!isAge(key)) return counts.map(({ count }, n) => ({ ...rangeRow(key, edges[n - 1], edges[n]), count }));
  const since = (n) => counts.slice(n + 1).reduce((sum, { count }) => sum + count, 0);
  const recent = Object.keys(AGES).map((label, n) => ({ ...rangeRow(key, edges[n]), label, count: since(n) }));
  return [...recent.reverse(), { ...rangeRow(key, "", edges[0]), label: "Older", count: counts[0].count }];
}

function rangeRow(key, low = "", high = "") {
  return { name: `in.${key.name}`, value: `${low}..${high}`, label: rangeLabel(key, String(low), String(high)) };
}

function rangeLabel(key, low, high) {
  if (isTime(key)) {
    const name = (edge) => (edge.endsWith("-01-01") ? edge.slice(0, 4) : day(edge));
    if (!low) return `Before ${name(high)}`;
    return high ? `${name(low)} until ${name(high)}` : `Since ${name(low)}`;
  }
  if (!low) return `Under ${high}`;
  if (!high) return `${low} and over`;
  if (key.type !== "int") return `${low} to under ${high}`;
  return high - low === 1 ? low : `${low} to ${high - 1}`;
}

// What is known about the index, and whether it has changed.

import { get } from "./api.js";

const PLACES = ["path", "line", "page"]; // These say where a passage is, and make poor facets.

/** `version` differs after any commit, and after a rebuild that ends at the same commit number. */
export const about = { version: null, stats: null, keys: [], files: false, skipped: null };

/** Gives whether anything changed. It costs one small request unless something did. */
export async function learn() {
  const stats = await get("stats");
  const version = JSON.stringify(stats);
  if (version === about.version) return false;
  const [{ keys, files }, skipped] = await Promise.all([get("keys"), get("skipped")]);
  const offered = keys.filter(({ name }) => name !== "id" && !(files && PLACES.includes(name)));
  Object.assign(about, { version, stats, keys: offered, files, skipped });
  return true;
}

export const groupsByFile = () => about.files && Object.hasOwn(about.stats.filters, "path");

/** The key with this name, even if no sampled document had it, or undefined if it is no filter. */
export function keyNamed(name) {
  const { filters } = about.stats;
  const covers = (key) => filters[key] === "any" && /(^|\.)\*$/.test(key) && name.startsWith(key.slice(0, -1));
  const type = Object.hasOwn(filters, name) ? filters[name] : Object.keys(filters).some(covers) && "any";
  if (!type) return undefined;
  const sampled = about.keys.find((key) => key.name === name);
  return { name, type, edges: [], ...sampled, untyped: type === "any" };
}

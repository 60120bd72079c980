// The words in the address as the API takes them.

import { about } from "./about.js";
import { current } from "./address.js";
import { get, ifRefused } from "./api.js";

/** Under "More like this", the box keeps its text but is not searched for. */
export const typed = () => (current().has("similar") || !current().get("q")?.trim() ? "" : current().get("q"));

/** The options beside `where` that decide what is a hit. */
export const wordOptions = () => ({
  exclude: current().get("exclude"),
  match: typed() && current().get("match") === "all" && "all",
});

/** Asks a route about what was typed, or about every document. */
export function ask(route, parameters, signal) {
  const [q, { positions }] = [typed(), about.stats];
  if (!q) return get(route, { all: true, ...parameters }, signal);
  const reply = get(route, { q, syntax: true, typos: positions, prefix: positions, ...parameters }, signal);
  // Without positions a phrase or a prefix is refused, but its words can still be found.
  return positions ? reply : reply.catch(ifRefused(() => get(route, { q, ...parameters }, signal)));
}

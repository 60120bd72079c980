// The orders that the hits can be put in.

import { about, keyNamed } from "./about.js";
import { current } from "./address.js";
import { byId, fill } from "./dom.js";
import { isOrdered, isTime } from "./filters.js";
import { typed } from "./query.js";
import { capitalised } from "./text.js";

/** With nothing to rank by, a folder's latest files come first. */
const isLatestFirst = () => about.files && !typed() && !current().has("similar") && keyNamed("modified");

/** The API's `sort`. One in the address that this index cannot do is ignored. */
export function order() {
  const wanted = current().get("sort");
  if (wanted && keyNamed(wanted.replace(/^-/, ""))) return [wanted];
  return isLatestFirst() ? ["-modified"] : null;
}

export function drawOrders() {
  const orders = about.keys.filter(isOrdered).flatMap((key) => {
    const [down, up] = isTime(key) ? ["newest", "oldest"] : ["highest", "lowest"];
    const label = capitalised(key.name);
    return [[`${label}: ${down} first`, `-${key.name}`], [`${label}: ${up} first`, key.name]];
  });
  if (about.files && keyNamed("path")) orders.push(["Path: A to Z", "path"]);
  if (!isLatestFirst()) orders.unshift([typed() || current().has("similar") ? "Best match" : "As added", ""]);
  const select = byId("sort");
  // Replacing the options would close the list under someone who is choosing.
  if (String(orders) !== String([...select.options].map(({ text, value }) => [text, value]))) {
    fill(select, orders.map(([text, value]) => new Option(text, value)));
  }
  select.value = order()?.[0] ?? "";
  select.hidden = orders.length < 2;
}

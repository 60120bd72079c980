// What the page says about the index and the server: its size, the files that it skipped, and a wait.

import { about } from "./about.js";
import { PATIENCE_MS } from "./api.js";
import { byId, element, fill, say } from "./dom.js";
import { showNotice } from "./results.js";
import { pathLabel } from "./source.js";
import { capitalised, counted } from "./text.js";

let waiting = null;

export function showIndex() {
  const { stats, skipped } = about;
  say(byId("size"), counted(stats.documents, "document"));
  byId("no-positions").hidden = stats.positions;
  for (const tip of document.querySelectorAll(".positional")) tip.hidden = !stats.positions;
  byId("to-cite").hidden = !stats.store || Boolean(stats.shards) || about.files;
  byId("show-skipped").hidden = !skipped.total;
  say(byId("show-skipped"), `${counted(skipped.total, "file")} skipped`);
}

export function listSkipped() {
  const { files, total } = about.skipped;
  const item = ({ path, reason }) => element("li", {}, pathLabel(path), element("p.small", {}, capitalised(reason)));
  const rest = total > files.length && element("p.note", {}, `And ${counted(total - files.length, "other file")}.`);
  fill(byId("skipped-body"), element("ul", {}, files.map(item)), rest);
}

export const showDisconnected = () => say(byId("size"), "Not connected");

/** Unless `stopWaiting` comes soon, the old hits give way, and `onClear` is told. Typing on does not put that off. */
export function startWaiting(onClear) {
  waiting ??= setTimeout(() => {
    showNotice("Waiting for the server…", "The results will show as soon as it answers.");
    onClear();
  }, PATIENCE_MS);
}

export function stopWaiting() {
  clearTimeout(waiting);
  waiting = null;
}

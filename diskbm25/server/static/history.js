// The browser's history, kept so that Back retraces what was seen.

import { changed, current, NO_DOCUMENT } from "./address.js";

const SEEN_MS = 1000; // Results that stood this long were looked at, and so get a step of their own.

let typing = null; // This is {control, at} while the present step is a run of keystrokes.

history.scrollRestoration = "manual";

/** Adds a step. The one that is left remembers its scroll and the key of its focus, for the way back. */
export function push(address, focus = document.activeElement?.dataset.key) {
  typing = null;
  if (address === changed({})) return;
  const isOpening = !current().has("doc") && new URLSearchParams(address).has("doc");
  history.replaceState({ ...history.state, focus, scroll: scrollY }, "");
  history.pushState({ isOpening }, "", address);
}

export const replace = (address) => history.replaceState(history.state, "", address);

/** Keystrokes share a step, until a pause or until the text is typed over. */
export function type(control, address) {
  const [before, after] = [current().get(control.name) ?? "", control.value];
  const isTypedOver = before && before[0] !== after[0];
  const isSameRun = typing?.control === control && performance.now() - typing.at < SEEN_MS && !isTypedOver;
  if (isSameRun) replace(address);
  else push(address);
  typing = { control, at: performance.now() };
}

export function endTyping() {
  typing = null;
}

/** Undoes the step that opened the document, so that Back does not open it again. */
export function leaveDocument() {
  if (history.state?.isOpening) history.back();
  else replace(changed(NO_DOCUMENT));
}

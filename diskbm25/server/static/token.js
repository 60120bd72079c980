// The prompt for a token. It never takes the focus, since someone may be typing a search.

import { setToken } from "./api.js";
import { byId, say } from "./dom.js";

export function askForToken() {
  if (!byId("unlock").hidden) return;
  say(byId("refusal"), "Enter the one that it was started with.");
  byId("unlock").hidden = false;
}

export function hidePrompt() {
  const hadFocus = byId("unlock").contains(document.activeElement);
  byId("unlock").hidden = true;
  if (hadFocus) document.querySelector("[autofocus]").focus();
}

/** `retry` asks the server again, and hides the prompt if it is let in. */
export function onToken(retry) {
  byId("unlock").addEventListener("submit", async (event) => {
    event.preventDefault();
    setToken(byId("token").value.trim());
    event.target.reset();
    await retry();
    if (!byId("unlock").hidden) say(byId("refusal"), "That token was refused. Try again.");
  });
}

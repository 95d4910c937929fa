// Signs in, and shows the screen that the address names.

import { trouble } from "./format.js";
import { startPulse } from "./pulse.js";
import { signInScreen } from "./screens/sign-in.js";
import { adminKey, takeKeyFromLink } from "./session.js";
import { shell } from "./shell.js";
import { restoreTheme } from "./theme.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
let session = new AbortController();

async function enter() {
  session.abort();
  const { signal } = session = new AbortController();
  if (!adminKey()) return askForKey("");
  try {
    await startPulse(signal);
    if (!signal.aborted) app.replaceChildren(shell(signal));
  } catch (error) {
    if (!signal.aborted) askForKey(trouble(error));
  }
}

/** @param {string} why */
function askForKey(why) {
  session.abort();
  document.title = "Sign in · shopstream";
  app.replaceChildren(signInScreen(why, enter));
  app.querySelector("input")?.focus();
}

addEventListener("signedout", event => askForKey(event instanceof CustomEvent ? event.detail : ""));
addEventListener("hashchange", () => takeKeyFromLink() && enter());
restoreTheme();
takeKeyFromLink();
enter();

import { h } from "../dom.js";
import { field, form, input, submitButton } from "../forms.js";
import { adminKey, keepKey } from "../session.js";
import { notice } from "../widgets.js";

/** @param {string} why What went wrong the last time, if anything. @param {() => Promise<void>} enter */
export const signInScreen = (why, enter) => h("main.sign-in", h("section.card",
  h("div.logo", h("img", { src: "console/logo.svg", alt: "" }), "shopstream"),
  h("h1", "Sign in to the console"),
  form([
    field("Admin key", input("key", adminKey(), { type: "password", required: true, pattern: "[ -~]+", autocomplete: "current-password" }),
      [h("code", "shopstream keys"), " prints it. It stays in this tab."]),
    why && notice(why),
  ], submitButton("Sign in"), entries => {
    keepKey(entries.text("key").trim());
    return enter();
  })));

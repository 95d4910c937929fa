// Inputs, forms and dialogs.

import { h } from "./dom.js";
import { instantOf, minorUnits, settings, trouble, wholeUnits } from "./format.js";
import { button, notice } from "./widgets.js";

/** @import { Attributes, Child } from "./dom.js" */

/** @param {string} label @param {Child} control @param {Child} [hint] */
export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

/** @param {string} name @param {string | number | undefined} value @param {Attributes} [attributes] */
export const input = (name, value, attributes) => h("input", { name, value, autocomplete: "off", ...attributes });

/** @param {string} name @param {number | undefined} value @param {Attributes} [attributes] */
export const numberInput = (name, value, attributes) => input(name, value, { type: "number", min: 0, ...attributes });

/** In whole units. @param {string} name @param {number | undefined} minor @param {Attributes} [attributes] */
export const moneyInput = (name, minor, attributes) =>
  numberInput(name, minor && wholeUnits(minor), { step: wholeUnits(1).toFixed(settings.currencyDigits), ...attributes });

/** @param {string} name @param {string} chosen @param {[value: string, label: string][]} options @param {Attributes} [attributes] */
export const select = (name, chosen, options, attributes) =>
  h("select", { name, ...attributes }, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

/** @param {string} name @param {boolean | undefined} checked @param {string} label */
export const checkbox = (name, checked, label) => h("label.checkbox", h("input", { type: "checkbox", name, value: "true", checked }), label);

/** What a form held at one moment. */
export class Entries {
  #data;

  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.#data = new FormData(form);
  }

  /** @param {string} name */
  text(name) {
    return String(this.#data.get(name) ?? "");
  }

  /** @param {string} name */
  number(name) {
    return Number(this.text(name));
  }

  /** @param {string} name */
  money(name) {
    return minorUnits(this.number(name));
  }

  /** @param {string} name */
  checked(name) {
    return this.#data.has(name);
  }

  /** @param {string} name */
  instant(name) {
    return this.text(name) ? instantOf(this.text(name)) : undefined;
  }
}

/**
 * The fields that an edit changed. Sending the rest back would undo what happened while the form was open,
 * such as the orders that took stock.
 * @template {object} Fields @param {Fields} before @param {Fields} after
 */
export const changes = (before, after) =>
  /** @type {Partial<Fields>} */ (Object.fromEntries(Object.entries(after).filter(([name, value]) => value !== Reflect.get(before, name))));

/**
 * A form that is sent once at a time, and shows a refusal above its buttons.
 * @param {Child} fields @param {Child} buttons @param {(entries: Entries, saved: Entries) => Promise<unknown>} submit
 */
export function form(fields, buttons, submit) {
  const refusal = h("div.refusal"), element = h("form.form", fields, refusal, h("footer", buttons));
  let saved = new Entries(element);
  element.onsubmit = async event => {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    refusal.replaceChildren();
    try {
      const entries = new Entries(element);
      await submit(entries, saved);
      saved = entries;
    } catch (error) {
      refusal.append(notice(trouble(error)));
    } finally {
      element.ariaBusy = "false";
    }
  };
  return element;
}

/** @param {string} label @param {"primary" | "danger"} [kind] */
export const submitButton = (label, kind = "primary") => h("button", { class: `button ${kind}` }, label);

/** Opens a modal dialog, which Escape closes. @param {string} title @param {(close: () => void) => Child} content */
export function dialog(title, content) {
  const element = h("dialog", { "aria-label": title }, h("h2", title));
  element.append(h("div", content(() => element.close())));
  element.onclose = () => element.remove();
  document.body.append(element);
  element.showModal();
}

/**
 * @param {object} options
 * @param {string} options.title
 * @param {Child} options.fields
 * @param {string} options.action The label of the button that sends it.
 * @param {"primary" | "danger"} [options.kind]
 * @param {Parameters<typeof form>[2]} options.submit
 * @param {() => void} [options.remove] Adds a Delete button.
 */
export function formDialog({ title, fields, action, kind, submit, remove }) {
  dialog(title, close => form(fields, [
    remove && button("Delete", () => { close(); remove(); }, { class: "button remove" }),
    button(kind === "danger" ? "Go back" : "Cancel", close),
    submitButton(action, kind),
  ], (entries, saved) => submit(entries, saved).then(close)));
}

/** Asks before what cannot be undone. @param {string} title @param {string} consequence @param {string} action @param {() => Promise<unknown>} submit */
export const confirmDialog = (title, consequence, action, submit) => formDialog({ title, fields: h("p", consequence), action, kind: "danger", submit });

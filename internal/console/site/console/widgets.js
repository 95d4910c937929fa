// The small parts that screens are made of.

import { h } from "./dom.js";
import { number, productName, trouble, words } from "./format.js";
import { icon } from "./icons.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { View } from "./view.js" */

/** @param {string} title @param {Child} summary @param {...Child} actions */
export const heading = (title, summary, ...actions) =>
  h("header.heading", h("div", h("h1", { tabindex: -1 }, title), h("p", summary)), h("div.actions", actions));

/** @param {Child} title @param {Child} aside @param {...Child} content */
export const card = (title, aside, ...content) => h("section.card", h("header", h("h2", title), aside), content);

/** @param {string} label @param {Child} value @param {Child} [note] */
export const stat = (label, value, note) => h("div.stat", h("span.label", label), h("strong", value), h("div.note", note));

/** @param {string} title @param {Child} [hint] */
export const empty = (title, hint) => h("div.empty", h("strong", title), h("p", hint));

/** @param {string} message @param {Child} [action] */
export const notice = (message, action) => h("div.notice", { role: "alert" }, h("span", message), action);

/** @param {Child} message @param {"good" | "bad"} [tone] */
export function toast(message, tone = "good") {
  const element = h("div.toast", { "data-tone": tone }, message);
  const toasts = document.getElementById("toasts");
  toasts?.append(element);
  if (toasts && toasts.children.length > 3) toasts.firstElementChild?.remove();
  setTimeout(() => element.remove(), tone === "bad" ? 10_000 : 5000);
}

/** @type {WeakSet<EventTarget>} */
const working = new WeakSet();

/**
 * A button that ignores clicks while its work goes on, and says why that failed.
 * @param {Child} label @param {() => unknown} work @param {Attributes} [attributes]
 */
export function button(label, work, attributes) {
  /** @param {Event} event */
  async function onclick(event) {
    const pressed = event.currentTarget;
    event.stopPropagation();
    if (!pressed || working.has(pressed)) return;
    working.add(pressed);
    try {
      await work();
    } catch (error) {
      toast(trouble(error), "bad");
    } finally {
      working.delete(pressed);
    }
  }
  return h("button.button", { type: "button", onclick, ...attributes }, label);
}

/** @param {string} label @param {() => unknown} work */
export const createButton = (label, work) => button([icon("plus"), label], work, { class: "button primary" });

/**
 * One choice out of a few.
 * @param {string} label @param {Record<string, string>} options Labels by value.
 * @param {string} chosen @param {(value: string) => void} choose
 */
export const segments = (label, options, chosen, choose) => h("div.segments", { role: "group", "aria-label": label },
  Object.entries(options).map(([value, text]) => h("button", { type: "button", "aria-pressed": value === chosen, onclick: () => choose(value) }, text)));

/** @type {Record<string, string>} */
const tones = {
  OPEN: "good", PLACED: "good", COMPLETED: "good", AVAILABLE: "good", ON_SALE: "good", UP_TO_DATE: "good", DONE: "good",
  SOLD_OUT: "warn", PAUSED: "warn", BEHIND: "warn", INTERRUPTED: "warn", NOT_STARTED: "info", RUNNING: "info", FAILED: "bad",
};

/** @param {string} status such as SOLD_OUT */
export const badge = status => h("span.badge", { "data-tone": tones[status] }, words(status));

/** @param {string} label @param {number} done @param {number} total */
export const meter = (label, done, total) => h("progress", { "aria-label": label, value: done, max: Math.max(1, total) });

/** @param {number | undefined} places How far a product rose, or undefined if it was not ranked before. */
export function movement(places) {
  if (places === undefined) return h("span.movement", { "data-tone": "info" }, "new");
  const [tone, arrow, label] = places > 0 ? ["good", "▲", `up ${places}`] : places < 0 ? ["bad", "▼", `down ${-places}`] : [undefined, "–", "no change"];
  return h("span.movement", { "data-tone": tone, role: "img", "aria-label": label }, h("small", arrow), places !== 0 && Math.abs(places));
}

/** @typedef {Parameters<typeof productName>[0] & {imageUrl?: string, brandName?: string}} Pictured */

/** A product's picture, or its initial on a colour of its own. @param {Pictured} product */
export const picture = product => h("span.picture", { "--hue": (product.id ?? product.productId ?? 0) * 47 % 360, "aria-hidden": true },
  product.imageUrl ? h("img", { src: product.imageUrl, alt: "", loading: "lazy" }) : [...productName(product)][0].toUpperCase());

/** @param {Pictured} product @param {Child} [name] @param {Child} [detail] */
export const productLabel = (product, name = productName(product), detail = product.brandName) =>
  h("div.product", picture(product), h("div", h("div.name", name), h("div.detail", detail)));

/** The control by which the keyboard opens a row. @param {Child} label @param {() => unknown} open */
export const opener = (label, open) => button(label, open, { class: "opener" });

/**
 * @template Row
 * @typedef {[title: string, cell: (row: Row) => Child, classes?: string]} Column
 * The classes are "number" to align right, "wide" to leave out on a phone, and "main" to take the spare width.
 */

/**
 * @template Row
 * @param {Row[]} rows @param {Column<Row>[]} columns @param {(row: Row) => Attributes} [attributes]
 */
export const table = (rows, columns, attributes) => h("div.table", h("table",
  h("thead", h("tr", columns.map(([title, , classes]) => h(title ? "th" : "td", { class: classes }, title)))),
  h("tbody", rows.map(row => h("tr", attributes?.(row), columns.map(([, cell, classes]) => h("td", { class: classes }, cell(row))))))));

/** A row that a click anywhere opens, through its opener. @param {{id: number}} row @returns {Attributes} */
export const openable = ({ id }) => ({
  "data-key": id, class: "openable",
  onclick: ({ target, currentTarget }) => {
    if (!(currentTarget instanceof Element && target instanceof Element) || target.closest("a, button") || String(getSelection())) return;
    /** @type {HTMLElement | null} */ (currentTarget.querySelector(".opener"))?.click();
  },
});

/** The page that the address asks for, from 0. @param {View} view */
export const pageOf = view => Math.max(0, Math.floor(Number(view.get("page")) || 1) - 1);

/** @param {View} view @param {{totalElements: number, size: number}} page */
export function pager(view, { totalElements: total, size }) {
  const at = pageOf(view), pages = Math.ceil(total / size);
  if (pages <= 1 && at === 0) return null;
  /** @param {number} to */
  const turn = to => () => view.set({ page: to > 0 ? to + 1 : "" });
  return h("nav.pager", { "aria-label": "Pages" },
    h("span", at < pages ? `${number(at * size + 1)}–${number(Math.min(total, (at + 1) * size))} of ${number(total)}` : "Past the last page"),
    button(icon("back"), turn(Math.min(at, pages) - 1), { "aria-label": "Previous page", disabled: at === 0 }),
    button(icon("next"), turn(at + 1), { "aria-label": "Next page", disabled: at + 1 >= pages }));
}

/**
 * A page of a list as a table, or what to say when it has nothing.
 * @template Row
 * @param {View} view @param {import("./types.js").Page<Row>} page @param {Child} ifEmpty
 * @param {Column<Row>[]} columns @param {(row: Row) => Attributes} [attributes]
 */
export const pagedTable = (view, page, ifEmpty, columns, attributes) =>
  [page.totalElements ? table(page.content, columns, attributes) : ifEmpty, pager(view, page)];

// The controls above a list. Each is named after the parameter of the address that it sets.

import * as api from "./api.js";
import { h, patch } from "./dom.js";
import { checkbox, input, select } from "./forms.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { View } from "./view.js" */

const typingPause = 200;

/** @param {View} view @param {...Child} controls */
export function filters(view, ...controls) {
  let timer = 0;
  /** @param {Event} event */
  function apply({ target, type }) {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !target.validity.valid) return;
    // Half of an exact name matches nothing, so only a search follows the typing.
    if (type === "input" && target.type !== "search" && target.value) return;
    const value = target instanceof HTMLInputElement && target.type === "checkbox" && !target.checked ? "" : target.value;
    const set = () => value === view.get(target.name) || view.filter({ [target.name]: value });
    if (type === "change") return set();
    clearTimeout(timer);
    timer = setTimeout(set, typingPause);
  }
  return h("div.filters", { role: "search", oninput: apply, onchange: apply }, controls);
}

/** @param {View} view @param {string} name @param {string} label @param {Attributes} [attributes] */
export const textFilter = (view, name, label, attributes) => input(name, view.get(name), { "aria-label": label, placeholder: label, ...attributes });

/** @param {View} view @param {string} label */
export const searchFilter = (view, label) => textFilter(view, "q", label, { type: "search" });

/** @param {View} view @param {string} name @param {string} label @param {[string, string][]} options */
export const choiceFilter = (view, name, label, options) => select(name, view.get(name), options, { "aria-label": label });

/** @param {View} view @param {string} name @param {string} label */
export const flagFilter = (view, name, label) => checkbox(name, view.get(name) === "true", label);

/** @param {View} view */
export const shelfFilters = view => [
  suggesting(textFilter(view, "category", "Category"), categoryNames),
  suggesting(textFilter(view, "brand", "Brand"), brandNames),
];

/** The query that shelfFilters stand for. @param {View} view */
export const shelfOf = async view => ({ category: view.get("category"), brandId: await brandIdOf(view.get("brand")) });

let lists = 0;

/** Offers values for an input as one types. @param {HTMLInputElement} control @param {(typed: string) => Promise<string[]>} suggest */
export function suggesting(control, suggest) {
  const list = h("datalist", { id: `suggestions-${++lists}` });
  control.setAttribute("list", list.id);
  // The input works without suggestions, and the list beside it reports an outage.
  control.onfocus = control.oninput = () =>
    suggest(control.value).then(values => patch(list, values.toSorted().map(value => h("option", { value }))), () => {});
  return [control, list];
}

/** @param {string} q */
export const brandNames = async q => (await api.brands.list({ q, size: 100 })).content.map(brand => brand.name);

/** The API has no list of categories, so these are the newest products'. */
export const categoryNames = async () => [...new Set((await api.shelf({ size: 100 })).content.flatMap(product => product.category ?? []))];

/** @param {string} name */
export async function brandIdOf(name) {
  if (!name) return undefined;
  for await (const brand of api.everyItem(api.brands.list, { q: name })) {
    if (brand.name === name) return brand.id;
  }
  throw new Error(`no brand is named “${name}”`);
}

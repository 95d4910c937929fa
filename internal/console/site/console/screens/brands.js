import * as api from "../api.js";
import { h } from "../dom.js";
import { filters, searchFilter } from "../filters.js";
import { counted } from "../format.js";
import { changes, confirmDialog, field, formDialog, input } from "../forms.js";
import { createButton, empty, heading, openable, opener, pagedTable, pageOf, productLabel, toast } from "../widgets.js";

/** @import { View } from "../view.js" */

/** @param {View} view */
export const brandsScreen = view => [
  heading("Brands", "Each brand is also a shelf with rankings of its own.", createButton("New brand", () => edit(view))),
  filters(view, searchFilter(view, "Search by name")),
  h("section.card", view.region(() => api.brands.list({ q: view.get("q"), page: pageOf(view) }), page =>
    pagedTable(view, page, empty("No brands found", "Create one, or widen the search."), [
      ["Brand", brand => productLabel(brand, opener(brand.name, async () => edit(view, await api.brands.get(brand.id))), brand.description), "main"],
      ["Catalogue", brand => h("a", { href: `#/products?${new URLSearchParams({ brand: brand.name })}` }, counted(brand.productCount, "product")), "number"],
      ["Shelf", brand => h("a", { href: `#/rankings?${new URLSearchParams({ brand: brand.name })}` }, "Ranking"), "wide"],
    ], openable))),
];

/** @param {import("../forms.js").Entries} entries */
const read = entries => ({ name: entries.text("name"), description: entries.text("description") });

/** @param {View} view @param {import("../types.js").Brand} [brand] */
function edit(view, brand) {
  formDialog({
    title: brand ? "Edit brand" : "New brand",
    action: brand ? "Save" : "Create",
    fields: [
      field("Name", input("name", brand?.name, { required: true })),
      field("Description", h("textarea", { name: "description", rows: 3 }, brand?.description)),
    ],
    async submit(entries, saved) {
      await api.brands.save(brand?.id, changes(read(saved), read(entries)));
      toast(brand ? "The brand is saved." : "The brand is created.");
      await view.refresh();
    },
    remove: brand && (() => confirmDialog(`Delete ${brand.name}?`,
      `This also deletes its ${counted(brand.productCount, "product")}, and cannot be undone.`,
      "Delete brand", () => api.brands.remove(brand.id).then(() => view.refresh()))),
  });
}

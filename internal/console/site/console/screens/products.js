import * as api from "../api.js";
import { h } from "../dom.js";
import { brandIdOf, brandNames, categoryNames, choiceFilter, filters, searchFilter, shelfFilters, shelfOf, suggesting } from "../filters.js";
import { money, number, productName, settings } from "../format.js";
import { changes, checkbox, confirmDialog, field, formDialog, input, moneyInput, numberInput } from "../forms.js";
import { badge, createButton, empty, heading, openable, opener, pagedTable, pageOf, productLabel, toast } from "../widgets.js";

/** @import { Entries } from "../forms.js" */
/** @import { Product } from "../types.js" */
/** @import { View } from "../view.js" */

/** @type {Record<string, import("../../client.js").Query>} */
const standings = { listed: { listed: true, hidden: false }, hidden: { hidden: true }, unlisted: { listed: false } };

/** @param {View} view */
export function productsScreen(view) {
  const load = async () => api.products.list({ q: view.get("q"), ...await shelfOf(view), ...standings[view.get("show")], page: pageOf(view) });
  return [
    heading("Products", "The catalogue, with its prices and stock.", createButton("New product", () => edit(view))),
    filters(view, searchFilter(view, "Search by name or SKU"), shelfFilters(view),
      choiceFilter(view, "show", "Visibility", [["", "All products"], ["listed", "Listed"], ["hidden", "Hidden"], ["unlisted", "Unlisted"]])),
    h("section.card", view.region(load, page => pagedTable(view, page, empty("No products found", "Create one, or widen the search."), [
      ["Product", product => productLabel(product, opener(productName(product), async () => edit(view, await api.products.get(product.id)))), "main"],
      ["SKU", product => h("code", product.sku), "wide"],
      ["Category", product => product.category, "wide"],
      ["Price", product => money(product.price), "number"],
      ["Stock", product => number(product.stockQuantity), "number"],
      ["Likes", product => number(product.likeCount), "number wide"],
      ["Status", product => badge(product.hidden ? "HIDDEN" : !product.listed ? "UNLISTED" : product.stockQuantity ? "ON_SALE" : "SOLD_OUT"), "wide"],
    ], openable), 5000)),
  ];
}

/** @param {Entries} entries */
const read = entries => ({
  name: entries.text("name"), sku: entries.text("sku") || undefined, brand: entries.text("brand"), category: entries.text("category"),
  price: entries.money("price"), stockQuantity: entries.number("stockQuantity"), imageUrl: entries.text("imageUrl"),
  description: entries.text("description"), hidden: entries.checked("hidden"),
});

/** @param {View} view @param {Product} [product] */
function edit(view, product) {
  formDialog({
    title: product ? "Edit product" : "New product",
    action: product ? "Save" : "Create",
    fields: [
      field("Name", input("name", product?.name, { required: product?.listed ?? true })),
      h("div.row",
        field(`Price (${settings.currency})`, moneyInput("price", product?.price, { required: true })),
        field("Stock", numberInput("stockQuantity", product?.stockQuantity, { required: true })),
        field("SKU", input("sku", product?.sku, { readonly: Boolean(product?.sku) }))),
      h("div.row",
        field("Brand", suggesting(input("brand", product?.brandName), brandNames)),
        field("Category", suggesting(input("category", product?.category), categoryNames))),
      field("Image URL", input("imageUrl", product?.imageUrl)),
      field("Description", h("textarea", { name: "description", rows: 3 }, product?.description)),
      checkbox("hidden", product?.hidden, "Hide from shoppers and rankings"),
    ],
    async submit(entries, saved) {
      const { brand, ...fields } = product ? changes(read(saved), read(entries)) : read(entries);
      await api.products.save(product?.id, { ...fields, brandId: brand === "" && product ? 0 : await brandIdOf(brand ?? "") });
      toast(product ? "The product is saved." : "The product is created.");
      await view.refresh();
    },
    remove: product && (() => confirmDialog(`Delete ${productName(product)}?`,
      "It leaves the catalogue and every ranking for good. Past orders keep it. To take it off sale for a while, hide it.",
      "Delete product", () => api.products.remove(product.id).then(() => view.refresh()))),
  });
}

// A small storefront. Views, notifications and the live ranking go through client.js, as they would on a shop's own
// pages. Likes, orders and claims go as that shop's server would send them, for one customer.

import { Shop } from "../../client.js";
import * as api from "../api.js";
import { h } from "../dom.js";
import { choiceFilter, filters, shelfFilters, shelfOf } from "../filters.js";
import { money, productName } from "../format.js";
import { empty, heading, pageOf, pager, picture } from "../widgets.js";
import { likeButton, productPage } from "./store-product.js";
import { inboxCard, offersCard, trendingCard } from "./store-side.js";

/** @import { View } from "../view.js" */

const customerId = "console-visitor";

/** @typedef {ReturnType<typeof api.customer> & {shop: Shop, liked: () => Promise<Set<number>>}} Visitor */

/** @param {View} view */
export function storeScreen(view) {
  const customer = api.customer(customerId);
  /** @type {Visitor} */
  const visitor = {
    ...customer,
    shop: new Shop({ getToken: async () => (await customer.token()).token }),
    async liked() {
      const ids = new Set();
      for await (const { id } of api.everyItem(customer.likes)) ids.add(id);
      return ids;
    },
  };
  return [
    heading("Storefront", ["Shop as the customer ", h("code", customerId), ". Views, likes, orders and claims here are real."]),
    h("div.split.store",
      h("div.stack", view.get("product") ? productPage(view, visitor) : shelf(view, visitor)),
      h("div.stack", trendingCard(view, visitor), offersCard(view, visitor), inboxCard(view, visitor))),
  ];
}

/** @param {View} view @param {Visitor} visitor */
function shelf(view, visitor) {
  const load = async () => Promise.all([api.shelf({ ...await shelfOf(view), sort: view.get("sort"), page: pageOf(view), size: 12 }), visitor.liked()]);
  return [
    filters(view, shelfFilters(view), choiceFilter(view, "sort", "Sort", [["", "Newest"], ["likes_desc", "Most liked"], ["price_asc", "Lowest price"]])),
    view.region(load, ([page, liked]) => [
      page.totalElements ? h("ul.goods", page.content.map(product => h("li.card", { "data-key": product.id },
        h("a", { href: `#/store?product=${product.id}` }, picture(product), h("span.name", productName(product)), h("span.detail", product.brandName)),
        h("footer", h("b", product.soldOut ? "Sold out" : money(product.price)), likeButton(view, visitor, product, liked.has(product.id))))))
        : h("div.card", empty("Nothing is on sale here", ["Add some ", h("a", { href: "#/products" }, "products"), ", or widen the filters."])),
      pager(view, page),
    ]),
  ];
}

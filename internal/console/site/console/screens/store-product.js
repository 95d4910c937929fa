// A product's page in the storefront.

import * as api from "../api.js";
import { h, patch } from "../dom.js";
import { money, number, offer, productName, trouble } from "../format.js";
import { field, form, numberInput, select, submitButton } from "../forms.js";
import { icon } from "../icons.js";
import { button, movement, picture, toast } from "../widgets.js";

/** @import { ProductCard, ProductDetail } from "../types.js" */
/** @import { View } from "../view.js" */
/** @import { Visitor } from "./store.js" */

/** @param {View} view @param {Visitor} visitor @param {ProductCard} product @param {boolean} liked */
export const likeButton = (view, visitor, product, liked) =>
  button([icon("heart"), number(product.likeCount)], () => visitor.like(product.id, !liked).then(() => view.refresh()),
    { class: "button like", "aria-pressed": liked, "aria-label": `Like ${productName(product)}` });

/** @param {View} view @param {Visitor} visitor */
export function productPage(view, visitor) {
  /** As it was before this visit's view was counted. @type {ProductDetail | undefined} */
  let onArrival;
  const coupons = select("coupon", "", []);
  const checkout = form(h("div.row", field("Units", numberInput("quantity", 1, { min: 1, required: true })), field("Coupon", coupons)),
    submitButton("Place order"), async entries => {
      const items = [{ productId: onArrival?.id, quantity: entries.number("quantity") }];
      await visitor.order({ items, couponId: entries.number("coupon") || undefined });
      await view.refresh();
    });
  checkout.hidden = true;

  async function load() {
    const [product, liked, wallet] = await Promise.all([api.productDetail(view.get("product")), visitor.liked(), visitor.wallet()]);
    if (!onArrival) visitor.shop.recordView(product.id).catch(error => toast(trouble(error), "bad"));
    onArrival ??= product;
    return { product, liked: liked.has(product.id), wallet: wallet.content.filter(coupon => coupon.status === "AVAILABLE"), rankBefore: onArrival.rank };
  }

  return [
    h("a.back", { href: "#/store" }, icon("back"), "All products"),
    h("section.card.showcase", view.region(load, ({ product, liked, wallet, rankBefore }) => {
      checkout.hidden = !product.listed || !product.stockQuantity;
      patch(coupons, h("option", { value: "" }, "None"),
        wallet.map(coupon => h("option", { value: coupon.id, "data-key": coupon.id }, `${coupon.name}: ${offer(coupon)}`)));
      return [picture(product), h("div.about",
        h("p.hint", [product.brandName, product.category].filter(Boolean).join(" · ")),
        h("h2", productName(product)),
        h("p.price", money(product.price)),
        h("p", product.description),
        h("div.actions", likeButton(view, visitor, product, liked),
          h("span.hint", !product.listed ? "Not for sale" : product.stockQuantity ? `${number(product.stockQuantity)} in stock` : "Sold out")),
        standing(product.rank, rankBefore))];
    }, 2000), checkout),
  ];
}

/** @param {number | null} rank @param {number | null} before */
const standing = (rank, before) => h("div.standing", { role: "status" },
  h("strong", rank ? `Number ${number(rank)} today` : "Not ranked today"),
  rank && rank !== before
    ? h("span", movement(before ? before - rank : undefined), " since you came")
    : h("span", "Like it or order a few, and watch it move."));

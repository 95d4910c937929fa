import * as api from "../api.js";
import { h } from "../dom.js";
import { filters, searchFilter } from "../filters.js";
import { moment, number, offer } from "../format.js";
import { badge, createButton, empty, heading, meter, openable, pagedTable, pageOf } from "../widgets.js";
import { editCoupon } from "./coupon-form.js";
import { dropScreen } from "./drop.js";

/** @param {import("../view.js").View} view */
export const couponsScreen = view => view.get("id") ? dropScreen(view) : [
  heading("Coupons", "First come, first served, and one to a customer.", createButton("New coupon", () => editCoupon(view))),
  filters(view, searchFilter(view, "Search by name")),
  h("section.card", view.region(() => api.coupons.list({ q: view.get("q"), page: pageOf(view) }), page =>
    pagedTable(view, page, empty("No coupons found", "Create one, or widen the search."), [
      ["Coupon", coupon => [h("a.opener", { href: `#/coupons?id=${coupon.id}` }, coupon.name), h("div.detail", offer(coupon))], "main"],
      ["Issued", ({ issuedCount, totalQuantity }) => h("div.supply", totalQuantity
        ? [`${number(issuedCount)} of ${number(totalQuantity)}`, meter("Issued", issuedCount, totalQuantity)]
        : `${number(issuedCount)}, no limit`)],
      ["Requests", coupon => number(coupon.demand.requests), "number wide"],
      ["Used", coupon => number(coupon.usedCount), "number wide"],
      ["Expires", coupon => moment(coupon.expiredAt), "wide"],
      ["Status", coupon => badge(coupon.status)],
    ], openable), 1000)),
];

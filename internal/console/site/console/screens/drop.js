// One coupon as it is claimed: its supply, its demand and who won.

import * as api from "../api.js";
import { chart } from "../chart.js";
import { h } from "../dom.js";
import { clock, moment, number, offer } from "../format.js";
import { icon } from "../icons.js";
import { badge, button, card, empty, heading, meter, pagedTable, pageOf, stat } from "../widgets.js";
import { editCoupon } from "./coupon-form.js";

/** @import { Coupon, Demand } from "../types.js" */
/** @import { View } from "../view.js" */

const keptSamples = 120, pause = 1000;

/** @type {[keyof Demand, string][]} */
const outcomes = [
  ["issued", "Got one"], ["soldOut", "Too late: sold out"], ["alreadyIssued", "Already had one"],
  ["notStarted", "Too early"], ["paused", "While paused"], ["expired", "After it expired"],
];

/** @param {View} view */
export function dropScreen(view) {
  /** @type {{at: number, requests: number}[]} */
  let samples = [];
  async function load() {
    const coupon = await api.coupons.get(view.get("id"));
    // A click loads it between two readings, and a rate over so short a time would be noise.
    if (Date.now() - (samples.at(-1)?.at ?? 0) > pause / 2) {
      samples = [...samples, { at: Date.now(), requests: coupon.demand.requests }].slice(-keptSamples);
    }
    return { coupon, holders: await api.holders(coupon.id, { page: pageOf(view), size: 10 }) };
  }
  const rates = () => samples.slice(1).map(({ at, requests }, before) =>
    ({ label: clock(at), value: (requests - samples[before].requests) * 1000 / (at - samples[before].at) }));

  return [
    h("a.back", { href: "#/coupons" }, icon("back"), "Coupons"),
    view.region(load, ({ coupon, holders }) => [
      heading(coupon.name, [badge(coupon.status), ` ${offer(coupon)}, ${coupon.startsAt ? `from ${moment(coupon.startsAt)} ` : ""}until ${moment(coupon.expiredAt)}`],
        button(coupon.paused ? "Resume" : "Pause", () => api.coupons.save(coupon.id, { paused: !coupon.paused }).then(() => view.refresh())),
        button("Edit", () => editCoupon(view, coupon), { class: "button primary" })),
      supply(coupon),
      h("div.halves",
        card("Requests a second", h("span.hint", "Since you opened this page"),
          h("div.body", chart("Requests a second", rates(), { format: value => number(value, 1) }))),
        card("What each request met", null, h("dl.body.outcomes", outcomes.map(([outcome, label]) =>
          h("div", h("dt", label), h("dd", meter(label, coupon.demand[outcome], coupon.demand.requests)), h("dd", number(coupon.demand[outcome]))))))),
      card("Holders", holders.totalElements > 0 && button("Download CSV", () => download(coupon)),
        pagedTable(view, holders, empty("Nobody has one yet", "Winners show here in the order in which they won."), [
          ["Place", holder => number(holder.place), "number"],
          ["Customer", holder => holder.customerId ?? `User ${holder.userId}`, "main"],
          ["Issued", holder => moment(holder.issuedAt), "wide"],
          ["Status", holder => badge(holder.status)],
        ])),
    ], pause),
  ];
}

/** @param {Coupon} coupon */
const supply = ({ issuedCount, totalQuantity, remaining, usedCount, demand }) => h("div.stats",
  stat("Issued", number(issuedCount), totalQuantity && meter("Issued", issuedCount, totalQuantity)),
  stat("Left", remaining === undefined ? "No limit" : number(remaining), totalQuantity && `of ${number(totalQuantity)}`),
  stat("Requests", number(demand.requests), totalQuantity && `${number(demand.requests / totalQuantity, 1)} × supply`),
  stat("Used", number(usedCount), issuedCount > 0 && `${number(100 * usedCount / issuedCount)}% of issued`));

/** @param {Coupon} coupon */
async function download({ id }) {
  const href = URL.createObjectURL(await api.holdersFile(id));
  h("a", { href, download: `coupon-${id}-holders.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The storefront's live side: what is trending, the coupons on offer and the inbox.

import * as api from "../api.js";
import { h, patch } from "../dom.js";
import { moment, money, number, offer, productName, words } from "../format.js";
import { icon } from "../icons.js";
import { badge, button, card, empty, productLabel, toast } from "../widgets.js";

/** @import { Notice } from "../../client.js" */
/** @import { View } from "../view.js" */
/** @import { Visitor } from "./store.js" */

const shownOffers = 3;

/** Says whether a stream is open. */
function streamLight() {
  const light = h("span.live", "Connecting");
  /** @param {boolean} connected */
  function onStatus(connected) {
    light.textContent = connected ? "Live" : "Reconnecting";
    light.dataset.tone = connected ? "good" : "warn";
  }
  return { light, onStatus };
}

/** @param {View} view @param {Visitor} visitor */
export function trendingCard(view, { shop }) {
  const list = h("div.trending", h("div.skeleton", h("i"), h("i"), h("i"))), { light, onStatus } = streamLight();
  const follow = () => shop.followRanking({
    size: 5, listed: true, signal: view.signal, onStatus,
    onRanking: ({ items }) => patch(list, items.length
      ? h("ol.list", items.map(product => h("li", { "data-key": product.productId, "data-slides": true },
        h("span.rank", product.rank),
        productLabel(product, h("a.opener", { href: `#/store?product=${product.productId}` }, productName(product)), money(product.price)),
        h("b", number(product.score, 1)))))
      : empty("Nothing yet today", "Open a product to put it here.")),
  });
  // A browser has six connections to a host, so a tab in the background gives this one up.
  let stop = follow();
  document.addEventListener("visibilitychange", () => {
    stop();
    if (!document.hidden) stop = follow();
  }, { signal: view.signal });
  return card("Trending today", light, list);
}

/** @param {View} view @param {Visitor} visitor */
export const offersCard = (view, visitor) => card("Coupons", null,
  view.region(() => Promise.all([api.coupons.list({ size: 100 }), visitor.wallet()]), ([coupons, wallet]) => {
    /** @param {number} id */
    const held = id => wallet.content.find(coupon => coupon.couponId === id);
    const offers = coupons.content.filter(coupon => coupon.status === "OPEN" || held(coupon.id)?.status === "AVAILABLE").slice(0, shownOffers);
    if (!offers.length) return empty("None on offer", h("a", { href: "#/coupons" }, "Create a coupon"));
    return h("ul.list.offers", offers.map(coupon => h("li", { "data-key": coupon.id },
      h("div.grow", h("div.name", coupon.name), h("div.detail", offer(coupon), coupon.remaining !== undefined && ` · ${number(coupon.remaining)} left`)),
      held(coupon.id)
        ? badge(held(coupon.id)?.status === "AVAILABLE" ? "CLAIMED" : held(coupon.id)?.status ?? "")
        : button("Claim", () => visitor.claim(coupon.id).finally(() => view.refresh()), { "aria-label": `Claim ${coupon.name}` }))));
  }, 2000));

/** @param {Notice} notice */
const describe = ({ type, title, body, refId }) =>
  h("div.grow", h("div.name", title || words(type)), h("div.detail", body ?? (type.startsWith("ORDER_") && refId !== undefined && `Order #${refId}`)));

/** @param {View} view @param {Visitor} visitor */
export function inboxCard(view, { shop }) {
  const { light, onStatus } = streamLight(), refresh = () => view.refresh();
  shop.subscribe({
    signal: view.signal, onSync: refresh, onReset: refresh,
    onStatus(connected) {
      onStatus(connected);
      // One may have come between the first load of the inbox and the start of the stream.
      if (connected) refresh();
    },
    onNotification(notice) {
      toast([icon("bell"), describe(notice)]);
      refresh();
    },
  });
  return h("div.inbox", card("Notifications", light, view.region(() => shop.inbox({ size: 5 }), ({ items, unreadCount }) => items.length ? [
    h("ul.list", items.map(notice => h("li", { "data-key": notice.id, "data-unread": !notice.isRead },
      describe(notice), h("time.detail", { datetime: notice.createdAt }, moment(notice.createdAt))))),
    unreadCount > 0 && h("div.pager", h("span", `${number(unreadCount)} unread`), button("Mark all read", () => shop.markRead("all"))),
  ] : empty("Nothing yet", "Claim a coupon or place an order."))));
}

// The frame around every screen: the menu, the shop's health and the way between screens.

import { h, patch } from "./dom.js";
import { counted, settings } from "./format.js";
import { icon } from "./icons.js";
import { onPulse } from "./pulse.js";
import { brandsScreen } from "./screens/brands.js";
import { couponsScreen } from "./screens/coupons.js";
import { deadLettersScreen } from "./screens/dead-letters.js";
import { logScreen } from "./screens/log.js";
import { ordersScreen } from "./screens/orders.js";
import { productsScreen } from "./screens/products.js";
import { rankingsScreen } from "./screens/rankings.js";
import { snapshotsScreen } from "./screens/snapshots.js";
import { storeScreen } from "./screens/store.js";
import { systemScreen } from "./screens/system.js";
import { weightsScreen } from "./screens/weights.js";
import { signOut } from "./session.js";
import { switchTheme } from "./theme.js";
import { View } from "./view.js";
import { button, heading } from "./widgets.js";

/** @typedef {{path: string, title: string, icon: import("./icons.js").IconName, show: (view: View) => import("./dom.js").Child}} Screen */

/** @type {Record<string, Screen[]>} */
const menu = {
  Discover: [
    { path: "rankings", title: "Rankings", icon: "rankings", show: rankingsScreen },
    { path: "weights", title: "Weights", icon: "weights", show: weightsScreen },
    { path: "store", title: "Storefront", icon: "store", show: storeScreen },
  ],
  Sell: [
    { path: "products", title: "Products", icon: "products", show: productsScreen },
    { path: "brands", title: "Brands", icon: "brands", show: brandsScreen },
    { path: "orders", title: "Orders", icon: "orders", show: ordersScreen },
    { path: "coupons", title: "Coupons", icon: "coupons", show: couponsScreen },
  ],
  Operate: [
    { path: "system", title: "System", icon: "system", show: systemScreen },
    { path: "log", title: "Event log", icon: "log", show: logScreen },
    { path: "snapshots", title: "Snapshots", icon: "snapshots", show: snapshotsScreen },
    { path: "dead-letters", title: "Dead letters", icon: "letters", show: deadLettersScreen },
  ],
};

/** @param {AbortSignal} session Ends at sign-out. */
export function shell(session) {
  const main = h("main"), nav = h("nav.menu", { "aria-label": "Screens" });
  const focusHeading = () => main.querySelector("h1")?.focus({ preventScroll: true });
  let visit = new AbortController();

  function leave() {
    visit.abort();
    for (const open of document.querySelectorAll("dialog")) open.close();
  }
  function show() {
    leave();
    visit = new AbortController();
    const view = new View(location.hash.startsWith("#/") ? location.hash : "#/rankings", visit.signal);
    const current = Object.values(menu).flat().find(screen => screen.path === (view.path || "rankings"));
    document.title = `${current?.title ?? "Not found"} · shopstream`;
    patch(nav, Object.entries(menu).map(([group, screens]) => [h("span.group", group), screens.map(screen =>
      h("a", { href: `#/${screen.path}`, "aria-current": screen === current && "page" }, icon(screen.icon), screen.title))]));
    main.replaceChildren(h("div.screen", current?.show(view) ?? heading("Not found", "No screen has this address. Pick one from the menu.")));
    scrollTo(0, 0);
    requestAnimationFrame(() => nav.querySelector("[aria-current=page]")?.scrollIntoView({ block: "nearest", inline: "center" }));
  }

  addEventListener("hashchange", () => { show(); focusHeading(); }, { signal: session });
  session.addEventListener("abort", leave);
  show();
  return h("div.shell",
    button("Skip to the content", focusHeading, { class: "button skip" }),
    h("aside.sidebar",
      h("a.logo", { href: "#/rankings" }, h("img", { src: "console/logo.svg", alt: "" }), "shopstream"),
      nav,
      health(session),
      h("div.tools",
        h("a.button", { href: "docs", target: "_blank", "aria-label": "API reference", title: "API reference" }, icon("docs"), "API"),
        button(icon("theme"), switchTheme, { "aria-label": "Switch between light and dark", title: "Light or dark" }),
        button(icon("leave"), () => signOut(), { "aria-label": "Sign out", title: "Sign out" }))),
    main);
}

/** @param {AbortSignal} session */
function health(session) {
  const element = h("a.health", { href: "#/system" });
  onPulse(session, ({ status, error }) => {
    const trouble = error ? "No answer" : status.projections.some(projection => projection.error) && "A projection is failing";
    patch(element,
      h("span.live", { "data-tone": trouble ? "bad" : "good" }, trouble || counted(status.head, "event")),
      h("small", `${settings.timeZone} · ${settings.currency}`));
  });
  return element;
}

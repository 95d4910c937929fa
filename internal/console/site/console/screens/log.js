import * as api from "../api.js";
import { h } from "../dom.js";
import { filters, textFilter } from "../filters.js";
import { clock, moment, number } from "../format.js";
import { dialog } from "../forms.js";
import { button, card, empty, heading, openable, opener, table } from "../widgets.js";

/** @import { LogEvent } from "../types.js" */

const previewLength = 200;

/** The newest events, or with a cursor in the address, a page that holds still. @param {import("../view.js").View} view */
export function logScreen(view) {
  const load = () => api.events({ type: view.get("type").replaceAll(" ", ""), entity: view.get("entity"), cursor: view.get("page"), size: 25 });
  /** @param {number | ""} page */
  const turn = page => () => view.set({ page });
  return [
    heading("Event log", "Everything that has happened, in order. All else is worked out from this."),
    filters(view,
      textFilter(view, "type", "Type, such as OrderPlaced", { class: "long" }),
      textFilter(view, "entity", "About, such as product/7", { class: "long" })),
    view.region(load, ({ items, nextCursor }) => card(
      view.get("page") ? "Paused" : h("span.live", { "data-tone": "good" }, "Following"),
      h("div.actions",
        view.get("page") ? button("Follow", turn("")) : button("Pause", turn(items[0]?.position ?? ""), { disabled: !items.length }),
        button("Older", turn(nextCursor ?? ""), { disabled: !nextCursor })),
      items.length ? table(items, [
        ["Position", event => opener(number(event.position), () => show(event)), "number"],
        ["Recorded", event => h("time", { datetime: event.recordedAt, title: moment(event.recordedAt) }, clock(event.recordedAt)), "wide"],
        ["Type", event => h("span.badge", { "data-tone": toneOf(event) }, event.type)],
        ["Data", event => h("code", JSON.stringify(event.data).slice(0, previewLength)), "main"],
      ], event => openable({ id: event.position }))
        : empty("No such events", nextCursor ? "None is in this stretch of the log. Older looks further back." : "Try another filter.")), 1000),
  ];
}

/** @param {LogEvent} event */
const toneOf = ({ type }) => /Failed|Refused|Cancelled|Deleted/.test(type) ? "warn" : /^Order|Issued/.test(type) ? "good" : /Viewed|Activity/.test(type) ? undefined : "info";

/** @param {LogEvent} event */
const show = event => dialog(`${event.type}, at ${number(event.position)}`, close =>
  h("div.form", h("pre", { tabindex: 0 }, JSON.stringify(event, null, 2)), h("footer", button("Close", close, { autofocus: true }))));

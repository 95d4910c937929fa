// Why one product ranks where it does, and how it got there.

import * as api from "../api.js";
import { chart } from "../chart.js";
import { h } from "../dom.js";
import { compact, day, daysBefore, hour, money, number, productName, wholeUnits } from "../format.js";
import { productLabel, segments } from "../widgets.js";
import { periods } from "./boards.js";

/** @import { Board, Ranked, Trend } from "../types.js" */
/** @import { View } from "../view.js" */
/** @import { Part, Period } from "./boards.js" */

const measures = { score: "Score", views: "Views", likes: "Likes", units: "Sold", revenue: "Revenue" };

/** Hours beside a board of hours, and otherwise the days up to the board's last. @param {View} view @param {Ranked} product @param {Period} period @param {Board} board */
export function trendOf(view, product, period, board) {
  const date = period === periods.rolling ? "" : period.snapshot ? daysBefore(board.date, 1) : view.get("date");
  const byHour = period === periods.hour || period === periods.rolling;
  return api.trend(product.productId, { date, ...byHour ? { by: "hour", count: 48 } : { by: "day", count: 30 } });
}

/** @param {Part[]} parts @param {number} share Of the full width. */
export const scoreBar = (parts, share) => h("div.parts", { "--share": share, "aria-hidden": true },
  parts.filter(part => part.points > 0).map(part => h("i", { "data-key": part.kind, "data-part": part.kind, "--points": Math.ceil(part.points * 1000) })));

/** @param {View} view @param {{product: Ranked, parts: Part[], rivals: Ranked[], trend: Trend, digits: number}} standing */
export function whyCard(view, { product, parts, rivals, trend, digits }) {
  const measure = /** @type {keyof typeof measures} */ (Object.hasOwn(measures, view.get("measure")) ? view.get("measure") : "score");
  const points = trend.points.map(point => ({ label: day(point.date) + (point.hour === undefined ? "" : `, ${hour(point.hour)}`), value: point[measure] }));
  const span = `${points.length} ${trend.points[0].hour === undefined ? "days" : "hours"}`;
  return h("section.card.why",
    h("header", productLabel(product, h("h2", productName(product)), [product.brandName, money(product.price)].filter(Boolean).join(" · "))),
    h("div.body",
      h("h3", `Why it is number ${product.rank}`),
      scoreBar(parts, 1),
      h("dl.terms",
        parts.map(part => h("div", h("dt", h("i", { "data-part": part.kind }), part.label), h("dd.sum", part.sum), h("dd", number(part.points, digits)))),
        h("div.total", h("dt", "Score"), h("dd", number(product.score, digits)))),
      h("p.hint", gap(product, rivals, digits))),
    h("div.body",
      h("h3", `Trend over ${span}`),
      segments("Measure", measures, measure, chosen => view.set({ measure: chosen })),
      chart(`${measures[measure]} over ${span}`, points, measure === "revenue"
        ? { format: money, tick: value => compact(wholeUnits(value)) }
        : { format: value => number(value, measure === "score" ? 1 : 0) })));
}

/** @param {Ranked} product @param {Ranked[]} rivals @param {number} digits */
function gap(product, rivals, digits) {
  const rival = rivals.find(({ rank }) => rank === product.rank - 1) ?? rivals.find(({ rank }) => rank === product.rank + 1);
  if (!rival) return "";
  const lead = product.score - rival.score, name = productName(rival);
  return lead === 0 ? `Tied with ${name}. The lower id goes first.` : `${number(Math.abs(lead), digits)} points ${lead > 0 ? "ahead of" : "behind"} ${name}.`;
}

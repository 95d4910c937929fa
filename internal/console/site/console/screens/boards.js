// What each period's board asks of the API, what it is compared with, and how its scores add up.

import * as api from "../api.js";
import { date, day, daysBefore, hour, number } from "../format.js";

/** @import { Query } from "../../client.js" */
/** @import { Board, Factors, Ranked } from "../types.js" */

/**
 * @typedef {object} Period
 * @property {string} label
 * @property {string} path
 * @property {(board: Board) => string} span
 * @property {string} since What rank changes are measured from.
 * @property {(board: Board) => Query} [before] The board to compare with. Without it, the first that was shown.
 * @property {"weekly" | "monthly"} [snapshot]
 */

/** @param {Board} board */
const dayBefore = board => ({ date: daysBefore(board.date, 1) });

/** @param {string} label @param {"weekly" | "monthly"} snapshot @param {number} days @returns {Period} */
const snapshotPeriod = (label, snapshot, days) => ({
  label, snapshot, path: `/${snapshot}`, since: "the previous day’s snapshot", before: dayBefore,
  span: board => `${day(daysBefore(board.date, days))} – ${date(daysBefore(board.date, 1))}`,
});

/** @type {Record<string, Period>} */
export const periods = {
  hour: {
    label: "Hour", path: "/hourly", since: "the hour before", span: board => `${date(board.date)}, ${hour(board.hour ?? 0)}`,
    before: board => board.hour ? { date: board.date, hour: board.hour - 1 } : { ...dayBefore(board), hour: 23 },
  },
  rolling: { label: "24 hours", path: "", since: "you opened this board", span: () => "The last 24 hours" },
  day: { label: "Day", path: "", since: "the day before", span: board => date(board.date), before: dayBefore },
  week: snapshotPeriod("Week", "weekly", 7),
  month: snapshotPeriod("Month", "monthly", 30),
};

/** A snapshot keeps the weights that it ran with. @param {Period} period @param {Board} board @returns {Promise<Factors>} */
export async function weightsOf(period, board) {
  if (!period.snapshot) {
    const { live } = await api.weights();
    return period === periods.day ? live : { ...live, carryOver: 0 };
  }
  for await (const run of api.everyItem(api.snapshotRuns, { period: period.snapshot, date: board.date })) {
    if (run.status === "COMPLETED") return run.weights;
  }
  return (await api.weights()).period;
}

/** @typedef {{kind: string, label: string, sum: string, points: number}} Part */

/** The terms of a product's score. @param {Ranked} product @param {Period} period @param {Factors} weights @returns {Part[]} */
export function partsOf(product, period, weights) {
  /** @param {string} kind @param {string} label @param {number} weight @param {number} count @param {string} shown */
  const part = (kind, label, weight, count, shown = number(count)) => period.snapshot
    ? { kind, label, sum: `${weight} × ln(1 + ${count > 0 ? shown : 0})`, points: weight * Math.log1p(Math.max(0, count)) }
    : { kind, label, sum: `${weight} × ${shown}`, points: weight * count };
  const parts = [
    part("view", "Views", weights.view, product.views),
    part("like", "Likes", weights.like, product.likes),
    period.snapshot ? part("order", "Revenue", weights.order, product.revenue) : part("order", "Units sold", weights.order, product.units),
  ];
  if (weights.carryOver) {
    const points = parts.reduce((rest, { points }) => rest - points, product.score);
    parts.push(part("carry", "Day before", weights.carryOver, points / weights.carryOver, number(points / weights.carryOver, 1)));
  }
  return parts;
}

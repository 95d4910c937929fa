import { h, svg } from "./dom.js";
import { compact } from "./format.js";

/** @typedef {{label: string, value: number}} Point */

// The first few readings of a live chart grow in from the right.
const leastSlots = 20;

/** The next round number whose half is round too. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return value > 0 ? power * ([1, 2, 3, 4, 6, 8].find(step => step * power >= value) ?? 10) : 0;
}

/** @param {number[]} values @param {number} low @param {number} high @param {number} slots The latest value is in the last. */
function curve(values, low, high, slots) {
  /** @param {number} at */
  const x = at => (100 * (slots - values.length + at) / Math.max(1, slots - 1)).toFixed(2);
  /** @param {number} value */
  const y = value => (100 * (high - value) / (high - low)).toFixed(2);
  const line = values.map((value, at) => `${at ? "L" : "M"}${x(at)} ${y(value)}`).join("");
  return svg("svg", { class: "curve", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true }, values.length > 1 && [
    svg("path", { class: "area", d: `${line}V${y(0)}H${x(0)}z` }),
    svg("path", { class: "line", d: line }),
  ]);
}

/** @param {number[]} values */
export const sparkline = values => h("div.sparkline", curve(values, 0, Math.max(1, ...values) * 1.1, values.length));

/**
 * A line over time, with its scale, and each point's value under the pointer.
 * @param {string} title @param {Point[]} points
 * @param {{format: (value: number) => string, tick?: (value: number) => string}} options
 */
export function chart(title, points, { format, tick = compact }) {
  const slots = Math.max(points.length, leastSlots);
  const values = points.map(point => point.value), last = points.at(-1);
  const low = 0 - roundUp(-Math.min(0, ...values)), high = roundUp(Math.max(0, ...values)) || 2;
  const summary = last ? `${title}: ${format(last.value)} at ${last.label}, and at most ${format(Math.max(...values))}` : `${title}: no readings yet`;
  return h("figure.chart", { role: "img", "aria-label": summary },
    h("div.scale", [high, (high + low) / 2, low].map(value => h("span", tick(value)))),
    h("div.plot", { "--steps": slots - 1 }, points.length < 2 && h("span.waiting", "Measuring…"), curve(values, low, high, slots), points.map(({ label, value }, at) => {
      const slot = slots - points.length + at;
      return h("div.point", { "--at": slot, "--height": (value - low) / (high - low), "data-side": slot * 2 > slots ? "left" : "right" },
        h("span", h("b", format(value)), label));
    })),
    h("figcaption", h("span", points.length === slots && points[0]?.label), h("span", last?.label)));
}

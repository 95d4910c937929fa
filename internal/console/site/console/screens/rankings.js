import * as api from "../api.js";
import { sparkline } from "../chart.js";
import { h, patch } from "../dom.js";
import { choiceFilter, filters, flagFilter, shelfFilters, shelfOf, textFilter } from "../filters.js";
import { counted, duration, hour, money, number, productName, today } from "../format.js";
import { onPulse, worstLag } from "../pulse.js";
import { card, empty, heading, movement, openable, opener, pageOf, pager, productLabel, segments, stat, table } from "../widgets.js";
import { partsOf, periods, weightsOf } from "./boards.js";
import { scoreBar, trendOf, whyCard } from "./why.js";

/** @import { Board, Ranked } from "../types.js" */
/** @import { View } from "../view.js" */

const pageSize = 10;
// Rank changes look this far down the earlier board.
const comparedRanks = 100;

/** @param {View} view */
const periodName = view => Object.hasOwn(periods, view.get("period")) ? view.get("period") : "day";

/** @param {View} view */
export function rankingsScreen(view) {
  const tabs = h("div"), dateFilter = textFilter(view, "date", "Date", { type: "date" });
  const hourFilter = choiceFilter(view, "hour", "Hour", [["", "This hour"], ...Array.from({ length: 24 }, (_, at) => /** @type {[string, string]} */ ([String(at), hour(at)]))]);
  function showPeriod() {
    const name = periodName(view);
    dateFilter.hidden = name === "rolling";
    hourFilter.hidden = name !== "hour";
    patch(tabs, segments("Period", Object.fromEntries(Object.entries(periods).map(([key, { label }]) => [key, label])), name, period => {
      view.filter({ period });
      showPeriod();
    }));
  }
  showPeriod();
  const load = loader(view);
  return [
    heading("Rankings", "What is selling, being liked and being looked at, as it happens."),
    vitals(view),
    filters(view, tabs, dateFilter, hourFilter, shelfFilters(view), flagFilter(view, "inStock", "In stock"), flagFilter(view, "listed", "Listed")),
    view.region(load, standing => {
      if (!view.get("date") && document.activeElement !== dateFilter) dateFilter.value = standing.board.date;
      return standingOf(view, standing);
    }, 1000),
  ];
}

/** @typedef {Awaited<ReturnType<ReturnType<typeof loader>>>} Standing */

/** @param {View} view */
function loader(view) {
  /** @type {{key: string, board: Board} | undefined} */
  let earlier;
  return async () => {
    const period = periods[periodName(view)];
    const shelf = { ...await shelfOf(view), inStock: view.get("inStock"), listed: view.get("listed") };
    const when = period === periods.rolling ? { hours: 24 } : { date: view.get("date"), hour: period === periods.hour ? view.get("hour") : "" };
    const board = await api.board(period.path, { ...shelf, ...when, page: pageOf(view) + 1, size: pageSize });

    const before = { ...shelf, ...period.before?.(board) ?? when, size: comparedRanks }, key = JSON.stringify([period.path, before]);
    const chosen = board.items.find(item => String(item.productId) === view.get("product")) ?? board.items.at(0);
    const [previous, weights, trend] = await Promise.all([
      earlier?.key === key ? earlier.board : api.board(period.path, before),
      weightsOf(period, board),
      chosen && trendOf(view, chosen, period, board),
    ]);
    earlier = { key, board: previous };
    return { period, board, previous, weights, chosen, trend };
  };
}

/** @param {View} view @param {Standing} standing */
function standingOf(view, { period, board, previous, weights, chosen, trend }) {
  if (!chosen || !trend) {
    const hint = period.snapshot
      ? ["No snapshot has anything for this date and shelf. ", h("a", { href: "#/snapshots" }, "Run one"), ", or widen the filters."]
      : ["No views, likes or orders match. Make some in the ", h("a", { href: "#/store" }, "storefront"), ", or widen the filters."];
    return card(period.span(board), null, empty("Nothing is ranked here", hint), pager(view, board));
  }
  /** @param {Ranked} product */
  function change({ productId, rank }) {
    const was = previous.items.find(item => item.productId === productId);
    const unknown = !was && rank > comparedRanks && previous.totalElements > comparedRanks;
    return !unknown && movement(was && was.rank - rank);
  }
  /** @param {Ranked} product */
  function choose({ productId }) {
    view.set({ product: productId });
    document.querySelector(".why")?.scrollIntoView({ block: "nearest" });
  }
  const best = board.items[0].score, digits = period.snapshot ? 3 : 1;
  return h("div.split",
    card(period.span(board), h("span.hint", `Change since ${period.since}`),
      table(board.items, [
        ["#", product => h("span.rank", product.rank), "number"],
        ["Change", change, "change"],
        ["Product", product => productLabel(product, opener(productName(product), () => choose(product))), "main"],
        ["Views", product => number(product.views), "number roomy"],
        ["Likes", product => number(product.likes), "number roomy"],
        period.snapshot ? ["Revenue", product => money(product.revenue), "number wide"] : ["Sold", product => number(product.units), "number wide"],
        ["Score", product => h("div.score", scoreBar(partsOf(product, period, weights), product.score / best), h("b", number(product.score, digits))), "number"],
      ], product => ({ ...openable({ id: product.productId }), "data-slides": true, "aria-current": product === chosen })),
      pager(view, board)),
    whyCard(view, { product: chosen, parts: partsOf(chosen, period, weights), rivals: board.items, trend, digits }));
}

/** The figures of the whole shop, above the board. @param {View} view */
function vitals(view) {
  const flow = h("div.region");
  onPulse(view.signal, ({ status, samples }) => patch(flow,
    stat("Events a second", samples.length ? number(samples[samples.length - 1].rate) : "–", sparkline(samples.slice(-40).map(sample => sample.rate))),
    stat("Read models behind by", duration(worstLag(status).lagSeconds), counted(worstLag(status).lag, "event"))));
  const sales = view.region(
    () => Promise.all([api.orders.list({ startAt: today(), status: "PLACED", size: 1 }), api.board("", { size: 1 })]),
    ([orders, board]) => [
      stat("Orders today", number(orders.totalElements), orders.content[0] && `latest ${money(orders.content[0].paymentAmount)}`),
      stat("Ranked today", number(board.totalElements), "products"),
    ], 2000);
  return h("div.stats", sales, flow);
}

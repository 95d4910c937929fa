import * as api from "../api.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { changes, field, form, numberInput, submitButton } from "../forms.js";
import { card, heading, pagedTable, pageOf, toast } from "../widgets.js";

/** @import { Entries } from "../forms.js" */
/** @import { Factors } from "../types.js" */
/** @import { View } from "../view.js" */

/** @param {View} view */
export const weightsScreen = view => [
  heading("Weights", "How much a view, a like and a sale count towards a rank."),
  view.region(api.weights, ({ live, period }) => h("div.halves",
    card("Hours and days", null, weightsForm(view, "live", live,
      { view: "A view", like: "A like", order: "A unit sold", carryOver: "Carry-over" },
      "The score is the weighted sum. A day also gets the carry-over times the day before. A change applies at once, to past days too.")),
    card("Weeks and months", null, weightsForm(view, "period", period,
      { view: "ln(1 + views)", like: "ln(1 + likes)", order: "ln(1 + revenue)" },
      "Logarithms keep one big day from deciding a month. Revenue is in minor units, such as cents. A change runs the latest weekly and monthly snapshots again.")))),
  card("History", null, view.region(() => api.weightsHistory({ page: pageOf(view), size: 10 }), page => pagedTable(view, page, null, [
    ["Changed", version => moment(version.changedAt)],
    ["Hours and days", ({ live }) => `${summary(live)}, carry-over ${live.carryOver}`, "main wraps"],
    ["Weeks and months", ({ period }) => summary(period), "main wraps"],
  ]))),
];

/** @param {Factors} weights */
export const summary = ({ view, like, order }) => `view ${view}, like ${like}, order ${order}`;

/** @param {View} view @param {"live" | "period"} kind @param {Factors} weights @param {Partial<Record<keyof Factors, string>>} labels @param {string} effect */
function weightsForm(view, kind, weights, labels, effect) {
  const names = /** @type {(keyof Factors)[]} */ (Object.keys(labels));
  /** @param {Entries} entries */
  const read = entries => Object.fromEntries(names.map(name => [name, entries.number(name)]));
  return form([
    h("p.hint", effect),
    h("div.row", names.map(name => field(labels[name] ?? name, numberInput(name, weights[name], { step: 0.001, max: name === "carryOver" ? 1 : 1000, required: true })))),
  ], submitButton("Save"), async (entries, saved) => {
    await api.changeWeights({ [kind]: changes(read(saved), read(entries)) });
    toast("The weights are saved.");
    await view.refresh();
  });
}

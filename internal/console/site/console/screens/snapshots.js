import * as api from "../api.js";
import { h } from "../dom.js";
import { choiceFilter, filters, textFilter } from "../filters.js";
import { counted, date, duration, moment, number, today, words } from "../format.js";
import { field, formDialog, input, select } from "../forms.js";
import { badge, createButton, empty, heading, pagedTable, pageOf, toast } from "../widgets.js";
import { summary } from "./weights.js";

/** @import { View } from "../view.js" */

/** @type {[string, string][]} */
const periods = [["weekly", "Weekly"], ["monthly", "Monthly"]];

/** @param {View} view */
export const snapshotsScreen = view => [
  heading("Snapshots", "Every run of the weekly and monthly top 100.", createButton("Run a snapshot", () => run(view))),
  filters(view, choiceFilter(view, "period", "Period", [["", "Both periods"], ...periods]), textFilter(view, "date", "Date", { type: "date" })),
  h("section.card", view.region(() => api.snapshotRuns({ period: view.get("period"), date: view.get("date"), page: pageOf(view) }), page =>
    pagedTable(view, page, empty("No runs found", "They run each night at 01:00 and 01:30, once there is something to rank."), [
      ["Snapshot", run => [
        h("a.opener", { href: `#/rankings?period=${run.period === "weekly" ? "week" : "month"}&date=${run.date}` }, `${words(run.period)}, ${date(run.date)}`),
        run.error ? h("div.error", run.error) : h("div.detail", summary(run.weights)),
      ], "main wraps"],
      ["Trigger", run => words(run.trigger), "wide"],
      ["Ran", run => moment(run.ranAt), "wide"],
      ["Took", run => duration(run.durationMs / 1000), "number wide"],
      ["Rows", run => number(run.rowCount), "number"],
      ["Status", run => badge(run.status)],
    ], run => ({ "data-key": run.id })), 5000)),
];

/** @param {View} view */
function run(view) {
  formDialog({
    title: "Run a snapshot",
    action: "Run",
    fields: [
      h("p", "It ranks the 7 or 30 days before its date, and replaces any earlier run of that date."),
      h("div.row", field("Period", select("period", "weekly", periods)), field("Date", input("date", today(), { type: "date", required: true }))),
    ],
    async submit(entries) {
      const { rowCount } = await api.runSnapshot({ period: entries.text("period"), date: entries.text("date") });
      toast(`The snapshot ranks ${counted(rowCount, "product")}.`);
      await view.refresh();
    },
  });
}

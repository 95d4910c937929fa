import * as api from "../api.js";
import { chart } from "../chart.js";
import { h, patch } from "../dom.js";
import { clock, counted, duration, moment, number, sentence, trouble } from "../format.js";
import { field, formDialog, select } from "../forms.js";
import { onPulse, worstLag } from "../pulse.js";
import { badge, button, card, heading, meter, notice, stat, table, toast } from "../widgets.js";

/** @import { Projection, Replay } from "../types.js" */

// A busy shop's projections are always a few events behind the head.
const noticeableLagSeconds = 1;

/** @param {import("../view.js").View} view */
export function systemScreen(view) {
  const live = h("div.region");
  onPulse(view.signal, ({ status, samples, error }) => {
    const { lag, lagSeconds } = worstLag(status), failing = status.projections.filter(projection => projection.error).length;
    /** @param {string} title @param {"rate" | "lag"} measure */
    const overTime = (title, measure) => card(title, h("span.hint", "Read once a second"), h("div.body",
      chart(title, samples.map(sample => ({ label: clock(sample.at), value: sample[measure] })), { format: number })));
    patch(live,
      error !== undefined && notice(`${trouble(error)} These figures are from before that.`),
      h("div.stats",
        stat("Events in the log", number(status.head)),
        stat("Events a second", samples.length ? number(samples[samples.length - 1].rate) : "–"),
        stat("Worst lag", duration(lagSeconds), counted(lag, "event")),
        stat("Projections", number(status.projections.length), failing ? `${failing} failing` : "none failing")),
      h("div.halves", overTime("Events a second", "rate"), overTime("Worst lag, in events", "lag")),
      status.rebuild && replayCard(status.rebuild),
      card("Projections", button("Rebuild…", () => askToRebuild(status.projections), { disabled: status.rebuild?.phase === "running" }),
        table(status.projections, [
          ["Name", projection => [h("code", projection.name), projection.error && h("div.error", projection.error)], "main wraps"],
          ["Position", projection => number(projection.position), "number wide"],
          ["Events behind", projection => number(projection.lag), "number"],
          ["Time behind", projection => duration(projection.lagSeconds), "number wide"],
          ["Status", projection => badge(projection.error ? "FAILED" : projection.lagSeconds > noticeableLagSeconds ? "BEHIND" : "UP_TO_DATE")],
        ])));
  });
  return [
    heading("System", "One log of events, and the read models that follow it."),
    view.region(api.readiness, ({ down }) => down && notice(`No answer from ${down.join(" and ")}. The shop is slower meanwhile, and still right.`), 5000),
    live,
  ];
}

/** @param {Replay} replay */
function replayCard({ kind, names, phase, position, head, eventsPerSecond, secondsLeft, startedAt, seconds, error }) {
  const pace = phase === "running"
    ? `${number(eventsPerSecond)} a second${secondsLeft === undefined ? "" : `, about ${duration(secondsLeft)} left`}`
    : `in ${duration(seconds)}`;
  return h("div.replay", card(`${sentence(kind)} of ${moment(startedAt)}`, badge(phase.toUpperCase()), h("div.body",
    meter(sentence(kind), phase === "done" ? head : position, head),
    h("p", `${number(position)} of ${counted(head, "event")}, ${pace}`),
    h("p.hint", names.join(", ")),
    error && notice(trouble(error)))));
}

/** @param {Projection[]} projections */
function askToRebuild(projections) {
  formDialog({
    title: "Rebuild from the log",
    action: "Start rebuild",
    fields: [
      h("p", "The log is replayed into new copies, which are swapped in when they are ready. Reads and writes go on meanwhile."),
      field("What to rebuild", select("name", "", [
        ["", "Everything that the shop answers from"], ["state", "The decision state"],
        ...projections.map(({ name }) => /** @type {[string, string]} */ ([name, name])),
      ]), "Rebuilding the Kafka relay sends the whole log to Kafka again."),
    ],
    async submit(entries) {
      await api.rebuild([entries.text("name")].filter(Boolean));
      toast("The rebuild has started.");
    },
  });
}

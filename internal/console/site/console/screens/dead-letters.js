import * as api from "../api.js";
import { h } from "../dom.js";
import { counted, moment, number, sentence, words } from "../format.js";
import { confirmDialog, dialog } from "../forms.js";
import { button, card, empty, heading, openable, opener, pagedTable, pageOf, toast } from "../widgets.js";

/** @import { View } from "../view.js" */

/** @param {View} view */
export const deadLettersScreen = view => [
  heading("Dead letters", "Kafka records that were refused. Put the cause right, then retry them."),
  view.region(() => api.deadLetters.list({ page: pageOf(view) }), page => card(counted(page.totalElements, "record"),
    page.totalElements > 0 && h("div.actions",
      button("Retry all", () => retry(view, { all: true })),
      button("Drop all", () => drop(view, { all: true }, "every dead letter"), { class: "button remove" })),
    pagedTable(view, page, empty("No dead letters", "A Kafka record that cannot be taken in waits here, with the reason."), [
      ["Cause", letter => [opener(words(letter.reason), async () => show(view, await api.deadLetters.get(letter.id))), h("div.detail", letter.message)], "main"],
      ["Topic", letter => h("code", letter.topic)],
      ["Partition", letter => letter.partition, "number wide"],
      ["Offset", letter => number(letter.offset), "number wide"],
      ["Refused", letter => moment(letter.refusedAt), "wide"],
    ], openable)), 5000),
];

/** @param {View} view @param {api.LetterChoice} choice */
async function retry(view, choice) {
  const { recorded, refused } = await api.retryLetters(choice);
  toast(`${number(recorded)} recorded, ${number(refused)} refused again.`, refused ? "bad" : "good");
  await view.refresh();
}

/** @param {View} view @param {api.LetterChoice} choice @param {string} what */
const drop = (view, choice, what) =>
  confirmDialog(`Drop ${what}?`, "What is dropped is never counted, and cannot be retried.", "Drop", () => api.dropLetters(choice).then(() => view.refresh()));

/** @param {View} view @param {import("../types.js").DeadLetter} letter */
function show(view, letter) {
  const choice = { ids: [letter.id] };
  dialog(words(letter.reason), close => h("div.form",
    h("p", sentence(letter.message)),
    h("p.hint", `${letter.topic}, partition ${letter.partition}, offset ${letter.offset}, ${counted(letter.size, "byte")}`),
    h("pre", { tabindex: 0 }, letter.value),
    h("footer",
      button("Drop", () => { close(); drop(view, choice, "this record"); }, { class: "button remove" }),
      button("Close", close, { autofocus: true }),
      button("Retry", () => { close(); return retry(view, choice); }, { class: "button primary" }))));
}

import * as api from "../api.js";
import { h } from "../dom.js";
import { settings, wallTime, wholeUnits } from "../format.js";
import { changes, checkbox, confirmDialog, field, formDialog, input, moneyInput, numberInput, select } from "../forms.js";
import { toast } from "../widgets.js";

const week = 7 * 86_400_000;

/** @param {import("../forms.js").Entries} entries */
const read = entries => ({
  name: entries.text("name"), type: entries.text("type"),
  value: entries.text("type") === "RATE" ? entries.number("value") : entries.money("value"),
  minOrderAmount: entries.money("minOrderAmount"),
  totalQuantity: entries.number("totalQuantity") || undefined, unlimited: !entries.text("totalQuantity"),
  startsAt: entries.instant("startsAt"), expiredAt: entries.instant("expiredAt"), paused: entries.checked("paused"),
});

/** @param {import("../view.js").View} view @param {import("../types.js").Coupon} [coupon] */
export function editCoupon(view, coupon) {
  const value = moneyInput("value", undefined, { required: true, value: coupon?.type === "FIXED" ? wholeUnits(coupon.value) : coupon?.value });
  const type = select("type", coupon?.type ?? "RATE", [["RATE", "Per cent off"], ["FIXED", `${settings.currency} off`]]);
  const moneyStep = value.step;
  const limitValue = () => Object.assign(value, type.value === "RATE" ? { min: 1, step: 1, max: 100 } : { min: moneyStep, step: moneyStep, max: "" });
  type.onchange = limitValue;
  limitValue();

  formDialog({
    title: coupon ? "Edit coupon" : "New coupon",
    action: coupon ? "Save" : "Create",
    fields: [
      field("Name", input("name", coupon?.name, { required: true })),
      h("div.row", field("Discount", value), field("Kind", type)),
      h("div.row",
        field("Quantity", numberInput("totalQuantity", coupon?.totalQuantity, { min: 1, placeholder: "No limit" })),
        field(`Minimum order (${settings.currency})`, moneyInput("minOrderAmount", coupon?.minOrderAmount || undefined, { placeholder: "None" }))),
      h("div.row.roomy",
        // The API cannot take a start away, only move it.
        field("Starts", input("startsAt", coupon?.startsAt && wallTime(coupon.startsAt), { type: "datetime-local", required: Boolean(coupon?.startsAt) }), "Empty means at once."),
        field("Expires", input("expiredAt", wallTime(coupon?.expiredAt ?? Date.now() + week), { type: "datetime-local", required: true }), `Times are in ${settings.timeZone}.`)),
      checkbox("paused", coupon?.paused, "Paused"),
      coupon && h("p.hint", "Coupons that are already issued keep their terms."),
    ],
    async submit(entries, saved) {
      const { id } = await api.coupons.save(coupon?.id, coupon ? changes(read(saved), read(entries)) : read(entries));
      toast(coupon ? "The coupon is saved." : "The coupon is created.");
      if (coupon) await view.refresh();
      else location.hash = `#/coupons?id=${id}`;
    },
    remove: coupon && (() => confirmDialog(`Delete ${coupon.name}?`,
      "Nobody else can get it, and its demand and list of holders go. Coupons that are already issued stay good.",
      "Delete coupon", async () => {
        await api.coupons.remove(coupon.id);
        location.hash = "#/coupons";
      })),
  });
}

import { ShopError } from "../../client.js";
import * as api from "../api.js";
import { h } from "../dom.js";
import { choiceFilter, filters, textFilter } from "../filters.js";
import { moment, money, number } from "../format.js";
import { confirmDialog, dialog, field, formDialog, input, numberInput } from "../forms.js";
import { badge, button, createButton, empty, heading, openable, opener, pagedTable, pageOf, table, toast } from "../widgets.js";

/** @import { Order, Page } from "../types.js" */
/** @import { View } from "../view.js" */

/** @param {View} view */
export const ordersScreen = view => [
  heading("Orders", "Newest first, with names and prices as they were.", createButton("New order", () => place(view))),
  filters(view,
    textFilter(view, "id", "Order number", { type: "number", min: 1 }),
    textFilter(view, "userId", "User id", { type: "number", min: 1 }),
    choiceFilter(view, "status", "Status", [["", "Any status"], ["PLACED", "Placed"], ["CANCELLED", "Cancelled"]]),
    h("label.inline", "From", textFilter(view, "startAt", "From", { type: "date" })),
    h("label.inline", "To", textFilter(view, "endAt", "To", { type: "date" }))),
  h("section.card", view.region(() => find(view), page => pagedTable(view, page, empty("No orders found", "Place one, or widen the search."), [
    ["Order", order => opener(`#${order.id}`, () => show(view, order))],
    ["Placed", order => moment(order.orderedAt), "wide"],
    ["User", order => order.userId, "number wide"],
    ["Items", order => order.items.map(line => `${line.quantity} × ${line.productName}`).join(", "), "main"],
    ["Paid", order => money(order.paymentAmount), "number"],
    ["Status", order => badge(order.status)],
  ], openable), 3000)),
];

/** @param {View} view @returns {Promise<Page<Order>>} */
async function find(view) {
  if (!view.get("id")) {
    return api.orders.list({ userId: view.get("userId"), status: view.get("status"), startAt: view.get("startAt"), endAt: view.get("endAt"), page: pageOf(view) });
  }
  const content = await api.orders.get(view.get("id")).then(order => [order], error => {
    if (error instanceof ShopError && error.status === 404) return [];
    throw error;
  });
  return { content, totalElements: content.length, totalPages: 1, number: 0, size: 1 };
}

/** @param {View} view @param {Order} order */
function show(view, order) {
  const cancel = () => confirmDialog(`Cancel order #${order.id}?`,
    "Its stock and coupon go back, it comes off the rankings, and the customer is notified.",
    "Cancel order", () => api.cancelOrder(order.id).then(() => view.refresh()));
  dialog(`Order #${order.id}`, close => h("div.form",
    h("p.hint", badge(order.status), ` ${moment(order.orderedAt)}, by user ${order.userId}`),
    table(order.items, [
      ["Product", line => line.productName, "main wraps"],
      ["Price", line => money(line.unitPrice), "number wide"],
      ["Units", line => number(line.quantity), "number"],
      ["Total", line => money(line.totalPrice), "number"],
    ]),
    h("dl.terms",
      order.discountAmount > 0 && h("div", h("dt", "Coupon"), h("dd", money(-order.discountAmount))),
      h("div.total", h("dt", "Paid"), h("dd", money(order.paymentAmount)))),
    h("footer",
      order.status === "PLACED" && button("Cancel order", () => { close(); cancel(); }, { class: "button remove" }),
      button("Close", close, { autofocus: true }))));
}

/** @param {View} view */
function place(view) {
  /** @param {number} at */
  const line = at => h("div.row",
    field("SKU, or # and a product’s id", input(`product${at}`, "", { required: at === 0 })),
    field("Units", numberInput(`quantity${at}`, 1, { min: 1, required: true })));
  const lines = h("div.lines", line(0));
  formDialog({
    title: "New order",
    action: "Place order",
    fields: [
      field("Customer id", input("customer", "", { required: true, pattern: "[ -~]+", title: "Letters, digits and punctuation" }), "Your shop’s own id. A new one becomes a user."),
      lines,
      h("div", button("Add a product", () => lines.append(line(lines.children.length)))),
    ],
    async submit(entries) {
      const items = [...lines.children].flatMap((_, at) => {
        const named = entries.text(`product${at}`).trim(), quantity = entries.number(`quantity${at}`);
        return named ? { quantity, .../^#\d+$/.test(named) ? { productId: Number(named.slice(1)) } : { sku: named } } : [];
      });
      const order = await api.customer(entries.text("customer")).order({ items });
      toast(`Order #${order.id} is placed.`);
      await view.refresh();
    },
  });
}

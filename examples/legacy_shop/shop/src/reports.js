import { formatCents } from "./money.js";

export function monthlyReport(orders, month) {
  let total = 0;
  for (const order of orders) {
    if (order.month !== month) continue;
    if (order.refunded) continue;
    total += order.cents;
  }
  return `Month ${month}: ${formatCents(total)}`;
}

export function faxSummary(orders) {
  return orders.map((order) => `${order.id};${order.cents}`).join("\r\n");
}

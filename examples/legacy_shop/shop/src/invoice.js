import { formatCents, percentOf, sumCents } from "./money.js";
import { priceOf } from "./pricing.js";
import { postage } from "./shipping.js";

export function invoiceFor(items, customer, day) {
  const net = sumCents(items.map((item) => priceOf(item, customer, day)));
  const grams = sumCents(items.map((item) => item.grams * item.quantity));
  const tax = customer.vatId ? 0 : percentOf(net, 19);
  return formatCents(net + tax + postage(grams, net));
}

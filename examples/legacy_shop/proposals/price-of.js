export function priceOf(item, customer) {
  const percent = { trade: 12, staff: 25 }[customer.kind] ?? 0;
  const cents = item.cents * item.quantity;
  return cents - percentOf(cents, percent);
}

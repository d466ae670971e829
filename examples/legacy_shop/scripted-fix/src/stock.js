export function reserve(levels, sku, quantity) {
  if (quantity < 1) throw new RangeError("reserve at least one");
  const available = levels[sku] ?? 0;
  if (quantity > available) throw new RangeError(`only ${available} of ${sku} left`);
  return { ...levels, [sku]: available - quantity };
}

export function runningLow(levels, minimum) {
  return Object.keys(levels).filter((sku) => levels[sku] < minimum);
}

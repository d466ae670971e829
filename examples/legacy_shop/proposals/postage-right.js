export function postage(grams, orderCents) {
  if (orderCents >= 5000 && grams <= 20000) return 0;
  if (grams <= 1000) return 395;
  if (grams <= 5000) return 595;
  return 595 + Math.ceil((grams - 5000) / 1000) * 80;
}

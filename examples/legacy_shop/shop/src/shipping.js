export function postage(grams, orderCents) {
  if (orderCents >= 5000) {
    if (grams <= 20000) {
      return 0;
    }
  }
  if (grams <= 1000) {
    return 395;
  } else {
    if (grams <= 5000) {
      return 595;
    } else {
      return 595 + Math.ceil((grams - 5000) / 1000) * 80;
    }
  }
}

export function deliveryDays(postcode, weekday) {
  let days = 2;
  if (postcode.startsWith("25")) days += 2;
  if (weekday >= 5) days += 1;
  return days;
}

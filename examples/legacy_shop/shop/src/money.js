export function formatCents(cents) {
  const sign = cents < 0 ? "-" : "";
  const whole = Math.floor(Math.abs(cents) / 100);
  const rest = String(Math.abs(cents) % 100).padStart(2, "0");
  return `${sign}€${whole}.${rest}`;
}

/** For the receipt printer, which had no euro sign. */
export function formatForTill(cents) {
  return `EUR ${(cents / 100).toFixed(2)}`;
}

export function percentOf(cents, percent) {
  return Math.round((cents * percent) / 100);
}

export function sumCents(amounts) {
  let total = 0;
  for (const amount of amounts) total += amount;
  return total;
}

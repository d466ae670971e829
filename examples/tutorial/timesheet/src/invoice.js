import { billedMinutes } from "./billing.js";

/** An entry's price. Prices and rates are in cents. */
export function priceOf(entry, hourlyRate) {
  const hours = billedMinutes(entry.minutes) / 60;
  return Math.round(hours * hourlyRate);
}

export function invoice(entries, hourlyRate) {
  const rows = entries.map((entry) => [`${entry.date}  ${entry.note}`, priceOf(entry, hourlyRate)]);
  const total = rows.reduce((sum, [, cents]) => sum + cents, 0);
  return [...rows, ["Total", total]].map(formatRow).join("\n");
}

function formatRow([label, cents]) {
  return label.padEnd(40) + (cents / 100).toFixed(2).padStart(8);
}

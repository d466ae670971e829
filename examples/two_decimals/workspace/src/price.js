/** An amount in cents, as a customer reads it. */
export function price(cents) {
  return `$${cents / 100}`;
}

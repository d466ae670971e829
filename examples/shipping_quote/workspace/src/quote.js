const BASE_CENTS = 300;
const CENTS_PER_KILOGRAM = 150;

/** The postage for a parcel, in cents. */
export function quote(grams) {
  const kilograms = Math.floor(grams / 1000);
  return BASE_CENTS + kilograms * CENTS_PER_KILOGRAM;
}

/** To three significant digits. */
export function median(values) {
  return Number(values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)].toPrecision(3));
}

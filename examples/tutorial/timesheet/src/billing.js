/** Every quarter of an hour that was begun is billed. */
export function billedMinutes(minutes) {
  return Math.ceil(minutes / 15) * 15;
}

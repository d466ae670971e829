export const DAY_MS = 86_400_000;

/** In UTC, as YYYY-MM-DD. */
export function dayOf(time: string | number): string {
  return (typeof time === "string" ? time : new Date(time).toISOString()).slice(0, 10);
}

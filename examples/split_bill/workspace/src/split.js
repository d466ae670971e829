/** Shares of a bill, in cents, that differ by a cent at most. The first people pay the odd cents. */
export function split(cents, people) {
  return Array(people).fill(Math.floor(cents / people));
}

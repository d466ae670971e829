/** The value of a JSON text, or undefined if it is not JSON. `trimStart` drops a byte-order mark too. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text.trimStart());
  } catch {
    return undefined;
  }
}

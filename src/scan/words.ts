// Which names a file mentions, kept as hashes: to make a string of each word would cost a tenth of a scan.
// Two names with one hash count as one, which can only keep a dead function off the list.

/** Shorter names are too common for their absence to be seen. */
const MIN_LETTERS = 3;
/** Within this range a number takes no memory of its own. */
const HASH_MASK = 2 ** 30 - 1;

const IN_WORD = Uint8Array.from({ length: 256 }, (_, code) => Number(/[\w$]/.test(String.fromCharCode(code))));

/** The hash of each word, and whether it occurs more than once. */
export function mentionsIn(text: string): Map<number, boolean> {
  const mentions = new Map<number, boolean>();
  // Bytes are read several times faster than the characters of strings, which come in many kinds.
  const bytes = Buffer.from(`${text} `);
  for (let at = 0; at < bytes.length; at++) {
    const start = at;
    let hash = 0;
    for (let byte = bytes[at] ?? 0; IN_WORD[byte] === 1; byte = bytes[++at] ?? 0)
      hash = Math.imul(hash ^ byte, 0x9e3779b1) ^ (hash >>> 15);
    if (at - start >= MIN_LETTERS) mentions.set(hash & HASH_MASK, mentions.has(hash & HASH_MASK));
  }
  return mentions;
}

/** Null for a name that is not one whole word, and so cannot be looked for. */
export function hashOf(name: string): number | null {
  return /^[\w$]+$/.test(name) ? (mentionsIn(name).keys().next().value ?? null) : null;
}

export function packed(hashes: Iterable<number>): string {
  return Buffer.from(Int32Array.from([...hashes]).buffer).toString("base64");
}

export function unpacked(text: string): Int32Array {
  return new Int32Array(new Uint8Array(Buffer.from(text, "base64")).buffer);
}

// Which names a file mentions, kept as hashes: to make a string of each word would cost a tenth of a scan.
// Two names with one hash count as one, which can only keep a dead function off the list.

/** Shorter names are too common for their absence to be seen. */
const MIN_LETTERS = 3;
/** Within this range a number takes no memory of its own. */
const HASH_MASK = 2 ** 30 - 1;

const IN_WORD = Uint8Array.from({ length: 256 }, (_, code) => Number(/[\w$]/.test(String.fromCharCode(code))));

export interface Mentions {
  /** The hash of each word, once. */
  hashes: Int32Array;
  countOf(hash: number): number;
}

/** Counts in a table of fixed size, which fills several times faster than a Map. */
export function mentionsIn(bytes: Uint8Array): Mentions {
  const words = wordsIn(bytes);
  const slots = 2 ** Math.ceil(Math.log2(words.length + 1));
  const [keys, counts] = [new Int32Array(slots), new Int32Array(slots)];
  const slotOf = (hash: number): number => {
    let slot = (hash >>> 8) & (slots - 1);
    while (counts[slot] !== 0 && keys[slot] !== hash) slot = (slot + 1) & (slots - 1);
    return slot;
  };

  let distinct = 0;
  for (let at = 0; at < words.length; at++) {
    const hash = words[at] ?? 0;
    const slot = slotOf(hash);
    const count = counts[slot] ?? 0;
    if (count === 0) words[distinct++] = keys[slot] = hash;
    counts[slot] = count + 1;
  }
  return { hashes: words.subarray(0, distinct), countOf: (hash) => counts[slotOf(hash)] ?? 0 };
}

/** Bytes are read several times faster than the characters of strings, which come in many kinds. */
function wordsIn(bytes: Uint8Array): Int32Array {
  const { length } = bytes;
  const words = new Int32Array(Math.ceil(length / MIN_LETTERS));
  const inWord = IN_WORD; // In the bundle it is no constant, and would be looked up for each byte.
  let count = 0;
  let hash = 0;
  let letters = 0;
  for (let at = 0; at < length; at++) {
    const byte = bytes[at] ?? 0;
    if (inWord[byte] === 1) {
      hash = Math.imul(hash ^ byte, 0x9e3779b1) ^ (hash >>> 15);
      letters++;
    } else {
      if (letters >= MIN_LETTERS) words[count++] = hash & HASH_MASK;
      hash = letters = 0;
    }
  }
  if (letters >= MIN_LETTERS) words[count++] = hash & HASH_MASK;
  return words.subarray(0, count);
}

/** Null for a name that is not one whole word, and so cannot be looked for. */
export function hashOf(name: string): number | null {
  return /^[\w$]+$/.test(name) ? (wordsIn(Buffer.from(name))[0] ?? null) : null;
}

export function packed({ buffer, byteOffset, byteLength }: Int32Array): string {
  return Buffer.from(buffer, byteOffset, byteLength).toString("base64");
}

export function unpacked(text: string): Int32Array {
  return new Int32Array(new Uint8Array(Buffer.from(text, "base64")).buffer);
}

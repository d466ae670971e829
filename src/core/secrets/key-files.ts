// Binary files that hold private keys, told by how they start.

const DER_SEQUENCE = "30(?:[0-7].|81..|82....|80)";
const STARTS = [
  // A version, then an algorithm (PKCS #8), a modulus (PKCS #1), a scalar (SEC 1) or the contents (PKCS #12).
  `${DER_SEQUENCE}0201(?:0[01]30|0002(?:4|8)|0104[1-4]|0330)`,
  // PKCS #8 under a password.
  `${DER_SEQUENCE}${DER_SEQUENCE}06..2a864886f70d01(?:05|0c)`,
  // An OpenPGP secret key packet: its length, version, time and algorithm.
  "(?:94..|95....|c5(?:..){1,2})04.{8}(?:01|1[1236])",
  // Java's two key stores, KeePass and git-crypt.
  "feedfeed0000|cececece0000|03d9a29a|0047495443525950544b4559",
];
const KEY_FILE = new RegExp(`^(?:${STARTS.join("|")})`);
const MIN_BYTES = 32;
const MAX_BYTES = 6000;

/** The start of such a file as a PEM block, in which the scan finds a key as in any other. Null for any other file. */
export function keyAsText(content: Buffer): string | null {
  if (content.length < MIN_BYTES || !KEY_FILE.test(content.toString("hex", 0, MIN_BYTES))) return null;
  return `-----BEGIN PRIVATE KEY-----\n${content.toString("base64", 0, MAX_BYTES).replace(/.{64}/g, "$&\n")}\n`;
}

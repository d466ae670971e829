const ESCAPE = /\\(?:x(\p{AHex}{2})|u(\p{AHex}{4})|u\{(\p{AHex}{1,5})\}|([^]))/gu;
const LETTERS: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", 0: "\0" };

/** The text that the inside of a string literal stands for. */
export function unescaped(literal: string): string {
  return literal.replace(ESCAPE, (_, ...[byte, unit, point, other = ""]: (string | undefined)[]) => {
    const code = byte ?? unit ?? point;
    return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (LETTERS[other] ?? other);
  });
}

// Reads the headers of git's patches.
import { revealed } from "../../../src/views/legible.js";

export interface PatchedFile {
  path: string;
  /** What the hunks do not show: that it is new, renamed, binary or executable. */
  notes: string[];
  /** Its part of the patch, or nothing where that has no hunks. */
  text: string;
}

const NOTES: readonly [RegExp, string][] = [
  [/^new file mode (\d+)$/m, "added"],
  [/^deleted file mode/m, "deleted"],
  [/^rename from (.*)$/m, "renamed from $1"],
  [/^(?:GIT binary patch|Binary files )/m, "binary, and not shown"],
  [/^new (?:file )?mode 100755$/m, "executable"],
  [/^new mode 100644$/m, "no longer executable"],
  [/^(?:new file mode|index \S+) 120000$/m, "symbolic link"],
  [/^(?:new file mode|index \S+) 160000$/m, "submodule"],
];

export function patchedFiles(patch: string): PatchedFile[] {
  // Only a line feed ends a line here, whereas the m flag would take U+2028 in a file's text for one.
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter(Boolean)
    .map((text) => {
      const [header = "", hunk] = text.split("\n@@ ", 2);
      const notes = NOTES.flatMap(([pattern, note]) => pattern.exec(header)?.[0].replace(pattern, note) ?? []);
      return { path: pathIn(header), notes, text: hunk === undefined ? "" : text };
    });
}

function pathIn(header: string): string {
  const [, renamed] = /\nrename to ([^\n]*)/.exec(header) ?? [];
  if (renamed !== undefined) return unquoted(renamed);
  // Without a rename the two names are equally long, whatever spaces they hold.
  const both = header.split("\n", 1)[0]?.slice("diff --git ".length) ?? "";
  return unquoted(both.slice((both.length + 1) / 2)).slice("b/".length);
}

const ESCAPED: Record<string, string> = { a: "\u0007", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const decoded = (octals: string): string =>
    new TextDecoder().decode(Uint8Array.from(octals.split("\\").slice(1), (octal) => Number.parseInt(octal, 8)));
  return revealed(
    name
      .slice(1, -1)
      .replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octals?: string, letter: string = "") =>
        octals ? decoded(octals) : (ESCAPED[letter] ?? letter),
      ),
  );
}

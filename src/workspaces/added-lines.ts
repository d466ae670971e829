const [PLUS, MINUS, BACKSLASH, AT, D] = Buffer.from("+-\\@d");

/** The new lines of each file in a patch, counted from 1. It leaves out a binary file, and one whose name git quotes. */
export function addedLinesIn(patch: Buffer): Map<string, number[]> {
  const files = new Map<string, number[]>();
  let added: number[] = [];
  /** Null in a file's header. */
  let line: number | null = null;
  for (let at = 0; at < patch.length; ) {
    const end = patch.indexOf("\n", at) + 1 || patch.length;
    const first = patch[at];
    // Each line of a hunk starts with a sign, so only `diff --git` can start with a letter there.
    if (first === D && line !== null) [added, line] = [[], null];
    else if (first === AT) line = Number(/ \+(\d+)/.exec(patch.toString("latin1", at, end))?.[1]);
    else if (line === null) {
      const path = first === PLUS && /^\+{3} b\/([^\t\n]+)/.exec(patch.toString("utf8", at, end))?.[1];
      if (path) files.set(path, added);
    } else if (first === PLUS) added.push(line++);
    else if (first !== MINUS && first !== BACKSLASH) line++;
    at = end;
  }
  return files;
}

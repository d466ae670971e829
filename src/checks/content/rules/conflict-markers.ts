const MARKER = /^(<{7,}|={7,}|>{7,})(?: (.*))?$/;

/**
 * The lines, counted from 1, that open or close a conflict. A row of signs may be a heading's underline, so it counts
 * only as part of a whole conflict, or with a label after git's usual seven signs.
 */
export function conflictMarkers(text: string): number[] {
  const found = new Set<number>();
  let open: { line: number; width: number; isDivided: boolean } | null = null;
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const [, signs, label] = MARKER.exec(line) ?? [];
    if (!signs) continue;
    const [sign, width] = [signs[0], signs.length];
    if (sign !== "=" && width === 7 && /\w/.test(label ?? "")) found.add(index + 1);
    if (sign === "<") open = label ? { line: index + 1, width, isDivided: false } : null;
    else if (open?.width !== width) continue;
    else if (sign === "=") open.isDivided = true;
    else if (open.isDivided) found.add(open.line).add(index + 1);
  }
  return [...found].sort((a, b) => a - b);
}

/** The line of a marker that the change added, or null. Those that the file had before may move, or get other labels. */
export function addedConflictMarker(before: string, after: string): number | null {
  const [old, now] = [conflictMarkers(before), conflictMarkers(after)];
  if (now.length <= old.length) return null;
  const [oldLines, lines] = [before.split("\n"), after.split("\n")];
  const known = new Set(old.map((line) => oldLines[line - 1]));
  return now.find((line) => !known.has(lines[line - 1])) ?? now[old.length] ?? null;
}

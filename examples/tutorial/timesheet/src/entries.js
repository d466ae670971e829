const LINE = /^(\d{4}-\d\d-\d\d),(?=\d)(?:(\d+)h)?(?:(\d+)m)?,(.+)$/;

/** Reads lines such as `2025-03-06,2h10m,Design the form`. */
export function parseEntries(text) {
  return text.split(/\r?\n/).filter(Boolean).map(parseEntry);
}

function parseEntry(line) {
  const match = LINE.exec(line);
  if (!match) throw new Error(`not a date, a duration and a note: ${line}`);
  const [, date, hours = 0, minutes = 0, note] = match;
  return { date, minutes: Number(hours) * 60 + Number(minutes), note };
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Names the first few items and counts the rest. */
export function listed(items: readonly string[], limit = 3): string {
  const shown = items.slice(0, limit).join(", ");
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

export function firstLine(text: string, maxChars = 200): string {
  const line = text.trim().split(/\r?\n/, 1)[0] ?? "";
  return line.length > maxChars ? `${line.slice(0, maxChars - 1)}…` : line;
}

export function lastLine(text: string): string {
  return firstLine(text.trim().split("\n").at(-1) ?? "");
}

/** Cuts the middle out of a long log: the cause tends to be at its start, and the summary at its end. */
export function excerpt(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const head = Math.floor(maxChars / 3);
  return `${text.slice(0, head)}\n[… ${text.length - maxChars} characters cut …]\n${text.slice(head - maxChars)}`;
}

/** A Markdown code block that nothing inside it can close. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

const ESCAPES =
  // oxlint-disable-next-line no-control-regex -- finding control characters is the point
  /\u001b\[[0-?]*[ -/]*[@-~]|\u001b\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

/** Drops whatever a terminal would obey instead of showing: escape sequences, control and direction characters. */
export function printable(text: string): string {
  return text.replace(ESCAPES, "");
}

export const wordSet = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** A file's text with Unix line endings. An absent file is empty. */
export function unixLines(text: string | null | undefined): string {
  return (text ?? "").replaceAll("\r\n", "\n");
}

import { firstLine } from "../core/text.js";

const LABEL_CHARS = 48;

/** Each title's start. Where two would read the same, the words that they share give way to those that differ. */
export function distinctLabels(tasks: readonly { title: string; goal: string }[]): string[] {
  // A title is often only the start of its goal.
  const texts = tasks.map(({ title, goal }) =>
    title.endsWith("…") && goal.startsWith(title.slice(0, -1)) ? goal : title,
  );
  const all = texts.map((text) => text.trim().split(/\s+/));
  const labelOf = (words: readonly string[], chars = LABEL_CHARS): string => firstLine(words.join(" "), chars);
  return all.map((words) => {
    const alike = all.filter((other) => labelOf(other) === labelOf(words));
    const shared = Math.max(0, ...alike.map((other) => words.findIndex((word, at) => word !== other[at])));
    if (shared === 0) return labelOf(words);
    const start = labelOf(words.slice(0, shared), LABEL_CHARS / 3);
    return labelOf([start, ...words.slice(shared)]);
  });
}

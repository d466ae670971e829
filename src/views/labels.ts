import { firstLine } from "../core/text.js";

const LABEL_CHARS = 48;

/** Each goal's start. Where two would read the same, the words that they share give way to those that differ. */
export function distinctLabels(goals: readonly string[]): string[] {
  const all = goals.map((goal) => goal.trim().split(/\s+/));
  const labelOf = (words: readonly string[], chars = LABEL_CHARS): string => firstLine(words.join(" "), chars);
  return all.map((words) => {
    const alike = all.filter((other) => labelOf(other) === labelOf(words));
    const shared = Math.max(0, ...alike.map((other) => words.findIndex((word, at) => word !== other[at])));
    if (shared === 0) return labelOf(words);
    const start = labelOf(words.slice(0, shared), LABEL_CHARS / 3);
    return labelOf([start, ...words.slice(shared)]);
  });
}

import type { Options } from "../index.js";
import { progressLines } from "../views/progress.js";
import type { Paint } from "../views/style.js";

export const plain: Paint = (_, text) => text;

/** The listeners with which a call of the library tells of its progress, a line at a time. */
export function progressListeners(tell: (message: string) => void): Required<Pick<Options, "onEvent" | "onNotice">> {
  const linesFor = progressLines(plain);
  return {
    onNotice: tell,
    onEvent(event) {
      for (const { text } of linesFor(event)) tell(text.trim().replace(/\s*\n\s*/g, " "));
    },
  };
}

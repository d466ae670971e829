import { printable } from "../core/text.js";
import { revealed } from "./legible.js";
import type { Paint, Style } from "./style.js";

const LINE_STYLE: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

/** No character of the code is dropped, since what a reviewer reads here is what they approve. */
export function colouredPatch(patch: string, paint: Paint): string {
  return printable(revealed(patch)).replace(/^.+$/gm, (line) => {
    const style = LINE_STYLE[line.charAt(0)];
    return style ? paint(style, line) : line;
  });
}

import { printable } from "../core/text.js";
import type { Paint, Style } from "./style.js";

const LINE_STYLE: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

export function colouredPatch(patch: string, paint: Paint): string {
  return printable(patch).replace(/^.+$/gm, (line) => {
    const style = LINE_STYLE[line.charAt(0)];
    return style ? paint(style, line) : line;
  });
}

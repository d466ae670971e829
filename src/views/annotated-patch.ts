import { filesInPatch } from "../core/secrets/scan.js";
import type { FileEvidence } from "./evidence.js";
import { lineState } from "./evidence-text.js";
import { revealed } from "./legible.js";
import { colouredPatch } from "./patch.js";
import type { Paint } from "./style.js";

/** A patch's lines, with its files in the order of `files`, and a mark after each new line that no test ran. */
export function annotatedPatch(patch: string, files: readonly FileEvidence[], paint: Paint): string[] {
  const places = new Map(files.map(({ path }, index) => [path, index]));
  // A pattern would take a lone carriage return in the code for the start of a header.
  const shown = revealed(patch).replaceAll("\r\n", "\n");
  return filesInPatch(shown.replace(/^index .*\n--- .*\n\+\+\+ .*\n/gm, ""))
    .map(({ path, text }) => ({ place: places.get(path) ?? files.length, text }))
    .sort((a, b) => a.place - b.place)
    .flatMap(({ place, text }) => {
      const file = files[place];
      let number = 0;
      return text
        .split("\n")
        .filter(Boolean)
        .map((line) => {
          const start = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
          if (start) number = Number(start) - 1;
          else if (/^[ +]/.test(line)) number++;
          const isUntested = file && line.startsWith("+") && lineState(file, number) === "not run";
          return colouredPatch(line, paint) + (isUntested ? paint("yellow", "  ← no test ran this") : "");
        });
    });
}

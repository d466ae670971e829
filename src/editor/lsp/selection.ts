import { z } from "zod";
import { UsageError } from "../../core/errors.js";
import { excerpt, fenced } from "../../core/text.js";

const Position = z.object({ line: z.int().min(0), character: z.int().min(0) });

export const Selection = z.object({
  uri: z.string(),
  range: z.object({ start: Position, end: Position }),
  goal: z.string().optional(),
});
export type Selection = z.infer<typeof Selection>;

const DEFAULT_GOAL = "Fix what is wrong in the selected code, or do what its comments ask for.";
const MAX_CODE_CHARS = 20_000;

/** The goal for an agent: what the person asked, and the whole lines that they selected. */
export function goalFor({ range: { start, end }, goal }: Selection, path: string, text: string): string {
  // A selection of whole lines ends at the start of the next.
  const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  const code = text
    .split(/\r?\n/)
    .slice(start.line, last + 1)
    .join("\n");
  if (code.trim() === "") throw new UsageError(`no code is selected in ${path}`, "Save the file, and select some.");
  const place = `${path}, lines ${start.line + 1} to ${last + 1}`;
  return `${goal?.trim() || DEFAULT_GOAL}\n\nThe selection is ${place}:\n\n${fenced(excerpt(code, MAX_CODE_CHARS))}`;
}

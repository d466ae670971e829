import { z } from "zod";
import type { ReplayEntry } from "../core/agent-spec.js";
import { parseFile } from "./document.js";
import { flag, innerPath, listOf, namesOf, text } from "./fields.js";
import { readText } from "./text-file.js";

const filePath = innerPath.refine((path) => path !== "" && !/(^|\/)\.git(\/|$)/i.test(path), {
  error: "that is not a file of the project",
  params: { hint: "Name a file inside the workspace, outside .git." },
});

const Entry = z.strictObject({
  summary: text.default(""),
  claimed_success: flag.default(true),
  writes: listOf(z.strictObject({ path: filePath, content: z.string(), executable: flag.default(false) })),
  deletes: namesOf(filePath),
  notes: z.unknown().optional(),
});

const candidates = z.array(Entry).min(1);
const Attempt = z.union([
  Entry.transform((entry) => [entry]),
  z.strictObject({ response: Entry }).transform(({ response }) => [response]),
  z.strictObject({ candidates }).transform((attempt) => attempt.candidates),
  candidates,
]);

const attempts = z.array(Attempt).min(1);
const Replay = z.union([attempts, z.strictObject({ attempts }).transform((replay) => replay.attempts)]);

/** Each attempt's candidates. */
export function readReplayFile(file: string): ReplayEntry[][] {
  return parseFile(readText(file, "replay file"), file, Replay);
}

import { z } from "zod";
import { jsonIn } from "../../core/json.js";
import { readIfPresent } from "../../system/files.js";

const Trigger = z.object({ pull_request: z.object({ title: z.string(), body: z.string().nullish() }) });

/** The title and description of the pull request that started a CI job, or null if none did. */
export function pullRequestDescription(eventFile: string): string | null {
  const pull = Trigger.safeParse(jsonIn(readIfPresent(eventFile) ?? "")).data?.pull_request;
  return pull ? `${pull.title}\n\n${pull.body ?? ""}`.trim() : null;
}

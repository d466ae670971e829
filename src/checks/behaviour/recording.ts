import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Located } from "../../core/behaviour/outline.js";
import { InputValue } from "../../core/behaviour/value.js";
import { groupBy, unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { jsonIn } from "../../core/json.js";
import { isWithin, nameOf } from "../../core/paths.js";
import type { Dialect } from "../../languages/behaviour/dialect.js";
import { projectAt } from "../../runners/detect.js";
import { runnerNamed } from "../../runners/registry.js";
import { runCheck } from "../../runners/run.js";
import { namesInFolder, readUntrusted } from "../../system/files.js";
import type { CheckContext } from "../check.js";
import type { OutlineCache } from "./outline-cache.js";
import { leafOf } from "./rules/plan.js";

const RecordedCall = z.object({
  path: z.string(),
  name: z.string(),
  /** The method of an instance, or `constructor`. */
  member: z.string().nullable(),
  receiver: z.coerce.string(),
  args: InputValue,
  named: InputValue,
});
export type RecordedCall = z.infer<typeof RecordedCall>;

const MAX_SECONDS = 30;
const MAX_FILE_BYTES = 64 * 1024 * 1024;

/** Runs the tests that name these definitions, and gives the calls that were made of them. Tests may fail, which does no harm. */
export async function recordCalls(
  context: CheckContext,
  sources: OutlineCache,
  dialect: Dialect,
  definitions: readonly Located[],
): Promise<RecordedCall[]> {
  const { repository, workspaces, contract, signal } = context;
  const checks = contract.checks.filter(
    (check) => definitions.some(({ path }) => isWithin(check.cwd, path)) && mayRun(check, dialect),
  );
  if (checks.length === 0) return [];
  const project = await projectAt(repository, sources.commit);
  const names = definitions.flatMap(({ definition: { name } }) => [leafOf(name), name.replace(/\..*/, "")]);
  // A benchmark takes long to make one call many times.
  const files = (await sources.mentioning(names, "test")).filter(
    (path) => !/bench|perf(ormance)?\b/i.test(nameOf(path)),
  );

  return workspaces.use("check", sources.commit, async (workspace) => {
    for (const [path, own] of groupBy(definitions, (located) => located.path))
      await workspace.write(path, await dialect.recording(path, sources.texts.get(path) ?? "", own));
    const folder = mkdtempSync(join(workspace.scratch, "calls-"));
    for (const check of checks) {
      const env = {
        ...check.env,
        CBC_CALLS: folder,
        CBC_CALLS_ROOT: workspace.root,
        ...dialect.helperEnv({ check, project, workspace }),
      };
      const brief = { ...check, env, timeout_seconds: Math.min(check.timeout_seconds, MAX_SECONDS) };
      await runCheck({
        check: brief,
        project,
        workspace,
        files: files.length > 0 ? files : null,
        testsOnly: true,
        signal,
      });
    }
    return namesInFolder(folder).flatMap((name) => callsIn(folder, name));
  });
}

/** A command whose runner we do not know may run code of any language. */
function mayRun({ runner }: Check, dialect: Dialect): boolean {
  const { language } = runnerNamed(runner);
  return !language || language.behaviour === dialect;
}

function callsIn(folder: string, name: string): RecordedCall[] {
  // The last line of a run that was ended may be cut short.
  return unique(readUntrusted(join(folder, name), MAX_FILE_BYTES).split("\n"))
    .flatMap((line) => RecordedCall.safeParse(jsonIn(line)).data ?? [])
    .map((call) => ({ ...call, receiver: `${name} ${call.receiver}` }));
}

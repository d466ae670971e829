import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Located } from "../../core/behaviour/outline.js";
import { InputValue } from "../../core/behaviour/value.js";
import { groupBy, unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { jsonIn } from "../../core/json.js";
import { isWithin, nameOf } from "../../core/paths.js";
import type { Dialect, RunSite } from "../../languages/behaviour/dialect.js";
import { dialectOf } from "../../languages/registry.js";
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

/** Collects the calls that test runs make of some definitions. */
export class CallRecorder {
  calls: RecordedCall[] = [];
  readonly sources: OutlineCache;
  readonly definitions: readonly Located[];

  constructor(sources: OutlineCache, definitions: readonly Located[]) {
    this.sources = sources;
    this.definitions = definitions;
  }

  /** Rewrites the definitions' files in the workspace, and has `run` run the check with the variables that this needs. */
  async during<T>(site: RunSite, run: (check: Check) => Promise<T>): Promise<T> {
    const { check, workspace } = site;
    const folder = mkdtempSync(join(workspace.scratch, "calls-"));
    const env = { ...check.env, CBC_CALLS: folder, CBC_CALLS_ROOT: workspace.root };
    for (const [path, own] of groupBy(this.definitions, (located) => located.path)) {
      const dialect = dialectOf(path);
      if (!dialect) continue;
      await workspace.write(path, await dialect.recording(path, this.sources.texts.get(path) ?? "", own));
      Object.assign(env, dialect.helperEnv(site));
    }
    const result = await run({ ...check, env });
    this.calls = this.calls.concat(namesInFolder(folder).flatMap((name) => callsIn(folder, name)));
    return result;
  }
}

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

  const recorder = new CallRecorder(sources, definitions);
  await workspaces.use("check", sources.commit, async (workspace) => {
    for (const check of checks) {
      const brief = { ...check, timeout_seconds: Math.min(check.timeout_seconds, MAX_SECONDS) };
      await recorder.during({ check: brief, project, workspace }, (recorded) =>
        runCheck({
          check: recorded,
          project,
          workspace,
          files: files.length > 0 ? files : null,
          testsOnly: true,
          signal,
        }),
      );
    }
  });
  return recorder.calls;
}

/** A command whose runner we do not know may run code of any language. */
export function mayRun({ runner }: Check, dialect: Dialect): boolean {
  const { language } = runnerNamed(runner);
  return !language || language.behaviour === dialect;
}

function callsIn(folder: string, name: string): RecordedCall[] {
  // The last line of a run that was ended may be cut short.
  return unique(readUntrusted(join(folder, name), MAX_FILE_BYTES).split("\n"))
    .flatMap((line) => RecordedCall.safeParse(jsonIn(line)).data ?? [])
    .map((call) => ({ ...call, receiver: `${name} ${call.receiver}` }));
}

import type { Contract } from "../core/contract.js";
import { canonicalJson } from "../core/ledger/chain.js";
import type { EvidenceCache, Judge } from "../core/ports/judge.js";
import { OutageError } from "../core/ports/workspace.js";
import { blocks, finding } from "../core/verdict/finding.js";
import { type Evidence, mergeEvidence } from "../core/verdict/verdict.js";
import { withParseSession } from "../languages/syntax/parse.js";
import { UnreadableSourceError } from "../languages/syntax/tree.js";
import { hasSpareCore, inBackground } from "./background.js";
import type { CheckContext } from "./check.js";
import { isReusable, reused } from "./rules/reuse.js";
import { type Facilities, TestExecutor } from "./test-executor.js";
import { type Baseline, baselineEvidence } from "./tests/rules/baseline.js";

/** With `passes`, a tree that passed lately under the same terms is not checked again. */
export function createJudge(facilities: Facilities, passes?: EvidenceCache): Judge {
  return {
    checkBase(hearing) {
      return survey(new TestExecutor(facilities, hearing), hearing.contract).catch(asOutage);
    },

    async checkCandidate(hearing, candidate) {
      const context = { ...facilities, ...hearing, candidate, executor: new TestExecutor(facilities, hearing) };
      const examined = (): Promise<Evidence> => withParseSession(hearing.signal, () => gather(context)).catch(asOutage);
      if (!passes) return examined();
      const terms = { ...hearing.contract, title: "", goal: "" };
      const key = canonicalJson([candidate.tree, terms, await facilities.workspaces.fingerprint()]);
      const known = reused(await passes.get(key), new Date().toISOString());
      if (known) return known;
      const evidence = await examined();
      await passes.put(key, isReusable(hearing.contract, evidence) ? { evidence, at: new Date().toISOString() } : null);
      return evidence;
    },
  };
}

async function survey(bench: TestExecutor, contract: Contract): Promise<Evidence> {
  const baselines: Baseline[] = [];
  for (const check of contract.checks) baselines.push({ check, run: await bench.baseline(check) });
  return baselineEvidence(contract, baselines);
}

function asOutage(error: unknown): Evidence {
  if (!(error instanceof OutageError)) throw error;
  return { findings: [finding("setup-failed", `The checks could not run: ${error.message}.`, { hint: error.hint })] };
}

async function gather(context: CheckContext): Promise<Evidence> {
  // A tree that has been judged needs none of them.
  const { BESIDE_THE_TESTS, STAGES } = await import("./registry.js");
  const early = new Map(
    (hasSpareCore(context.contract) ? BESIDE_THE_TESTS : []).map((inspect) => [
      inspect,
      inBackground(context, inspect),
    ]),
  );
  const gathered: Evidence[] = [];
  const unread = new Set<string>();
  const asUnread = (error: unknown): Evidence => {
    if (!(error instanceof UnreadableSourceError)) throw error;
    const { message, path, hint } = error;
    if (unread.has(path)) return {};
    unread.add(path);
    return { findings: [finding("check-not-run", `The checks could not finish: ${message}.`, { path, hint })] };
  };
  try {
    for (const stage of STAGES) {
      // In the order of the stage, whichever ended first.
      const parts = new Map<unknown, Evidence>();
      for (const inspect of stage) if (!early.has(inspect)) parts.set(inspect, await inspect(context).catch(asUnread));
      for (const inspect of stage)
        gathered.push(parts.get(inspect) ?? (await early.get(inspect)?.result.catch(asUnread)) ?? {});
      if (gathered.some(({ findings }) => findings?.some(blocks))) break;
    }
  } finally {
    await Promise.all([...early.values()].map((work) => work.drop()));
  }
  return mergeEvidence(gathered);
}

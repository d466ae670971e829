import type { Contract } from "../core/contract.js";
import { isReusable, reused } from "../core/evidence/reuse.js";
import { type Baseline, surveyOf } from "../core/evidence/survey.js";
import { kindOf } from "../core/file-kind.js";
import { canonicalJson } from "../core/ledger/chain.js";
import type { EvidenceCache, Judge } from "../core/ports/judge.js";
import { OutageError } from "../core/ports/workspace.js";
import { blocks, finding } from "../core/verdict/finding.js";
import { type Evidence, mergeEvidence } from "../core/verdict/verdict.js";
import { readSource } from "../languages/outline/outline.js";
import { grammarOf } from "../languages/syntax.js";
import { ahead, leavesRoom } from "./ahead.js";
import { Bench, type Facilities } from "./bench.js";
import type { Inquiry } from "./inquiry.js";

const SAMPLE_CHARS = 4000;

/** With `passes`, a tree that passed lately under the same terms is not checked again. */
export function createJudge(facilities: Facilities, passes?: EvidenceCache): Judge {
  return {
    async survey(hearing) {
      const surveyed = survey(new Bench(facilities, hearing), hearing.contract).catch(asOutage);
      await Promise.allSettled([surveyed, loadParser(facilities, hearing.contract)]);
      return surveyed;
    },

    async examine(hearing, candidate) {
      const inquiry = { ...facilities, ...hearing, candidate, bench: new Bench(facilities, hearing) };
      if (!passes) return gather(inquiry).catch(asOutage);
      const terms = { ...hearing.contract, title: "", goal: "" };
      const key = canonicalJson([candidate.tree, terms, await facilities.workspaces.fingerprint()]);
      const known = reused(await passes.get(key), new Date().toISOString());
      if (known) return known;
      const evidence = await gather(inquiry).catch(asOutage);
      await passes.put(key, isReusable(hearing.contract, evidence) ? { evidence, at: new Date().toISOString() } : null);
      return evidence;
    },
  };
}

async function survey(bench: Bench, contract: Contract): Promise<Evidence> {
  const baselines: Baseline[] = [];
  for (const check of contract.checks) baselines.push({ check, run: await bench.baseline(check) });
  return surveyOf(contract, baselines);
}

/** While the baseline runs we only wait, and the first candidate would have to wait for this. */
async function loadParser({ repository }: Facilities, { base }: Contract): Promise<void> {
  const path = (await repository.files(base)).find((file) => grammarOf(file) !== null && kindOf(file) === "shipped");
  if (path) await readSource(path, ((await repository.read(base, path)) ?? "").slice(0, SAMPLE_CHARS));
}

function asOutage(error: unknown): Evidence {
  if (!(error instanceof OutageError)) throw error;
  return { findings: [finding("setup-failed", `The checks could not run: ${error.message}.`, { hint: error.hint })] };
}

async function gather(inquiry: Inquiry): Promise<Evidence> {
  // A tree that has been judged needs none of them.
  const { BESIDE_THE_TESTS, STAGES } = await import("./registry.js");
  const early = new Map(
    (leavesRoom(inquiry.contract) ? BESIDE_THE_TESTS : []).map((inspect) => [inspect, ahead(inquiry, inspect)]),
  );
  const gathered: Evidence[] = [];
  try {
    for (const stage of STAGES) {
      // In the order of the stage, whichever ended first.
      const parts = new Map<unknown, Evidence>();
      for (const inspect of stage) if (!early.has(inspect)) parts.set(inspect, await inspect(inquiry));
      for (const inspect of stage) gathered.push(parts.get(inspect) ?? (await early.get(inspect)?.result) ?? {});
      if (gathered.some(({ findings }) => findings?.some(blocks))) break;
    }
  } finally {
    await Promise.all([...early.values()].map((work) => work.drop()));
  }
  return mergeEvidence(gathered);
}

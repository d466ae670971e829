import { canonicalJson } from "../core/chain.js";
import { isReusable, reused } from "../core/evidence/reuse.js";
import { type Baseline, surveyOf } from "../core/evidence/survey.js";
import { blocks } from "../core/finding.js";
import type { EvidenceCache, Judge } from "../core/ports/judge.js";
import { type Evidence, mergeEvidence } from "../core/verdict.js";
import { ahead, leavesRoom } from "./ahead.js";
import { Bench, type Facilities } from "./bench.js";
import type { Inquiry } from "./inquiry.js";
import { BESIDE_THE_TESTS, STAGES } from "./registry.js";

/** With `passes`, a tree that passed lately under the same terms is not checked again. */
export function createJudge(facilities: Facilities, passes?: EvidenceCache): Judge {
  return {
    async survey(hearing) {
      const bench = new Bench(facilities, hearing);
      const baselines: Baseline[] = [];
      for (const check of hearing.contract.checks) baselines.push({ check, run: await bench.baseline(check) });
      return surveyOf(hearing.contract, baselines);
    },

    async examine(hearing, candidate) {
      const inquiry = { ...facilities, ...hearing, candidate, bench: new Bench(facilities, hearing) };
      if (!passes) return gather(inquiry);
      const terms = { ...hearing.contract, title: "", goal: "" };
      const key = canonicalJson([candidate.tree, terms, await facilities.workspaces.fingerprint()]);
      const known = reused(await passes.get(key), new Date().toISOString());
      if (known) return known;
      const evidence = await gather(inquiry);
      await passes.put(key, isReusable(hearing.contract, evidence) ? { evidence, at: new Date().toISOString() } : null);
      return evidence;
    },
  };
}

async function gather(inquiry: Inquiry): Promise<Evidence> {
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

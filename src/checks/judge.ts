import { type Baseline, surveyOf } from "../core/evidence/survey.js";
import { blocks } from "../core/finding.js";
import type { Judge } from "../core/ports/judge.js";
import { type Evidence, mergeEvidence } from "../core/verdict.js";
import { Bench, type Facilities } from "./bench.js";
import { STAGES } from "./registry.js";

export function createJudge(facilities: Facilities): Judge {
  return {
    async survey(hearing) {
      const bench = new Bench(facilities, hearing);
      const baselines: Baseline[] = [];
      for (const check of hearing.contract.checks) baselines.push({ check, run: await bench.baseline(check) });
      return surveyOf(hearing.contract, baselines);
    },

    async examine(hearing, candidate) {
      const inquiry = { ...facilities, ...hearing, candidate, bench: new Bench(facilities, hearing) };
      const gathered: Evidence[] = [];
      for (const stage of STAGES) {
        for (const inspect of stage) gathered.push(await inspect(inquiry));
        if (gathered.some(({ findings }) => findings?.some(blocks))) break;
      }
      return mergeEvidence(gathered);
    },
  };
}

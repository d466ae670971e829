// When what the checks showed of a tree may stand for another run of them.
import type { Contract } from "../../core/contract.js";
import type { DatedEvidence } from "../../core/ports/judge.js";
import { decideVerdict, type Evidence } from "../../core/verdict/verdict.js";

/** Tests read the clock too. */
const MAX_AGE_MS = 24 * 60 * 60 * 1000;

/** Only a pass, since a failure may be the machine's; and only where no network or service could affect it. */
export function isReusable({ environment, checks, required_checks }: Contract, evidence: Evidence): boolean {
  const isHermetic = !environment.network && checks.every(({ services }) => services.length === 0);
  return isHermetic && decideVerdict(evidence, required_checks).status === "VERIFIED";
}

export function evidenceIfRecent(known: DatedEvidence | null, now: string): Evidence | null {
  const age = Date.parse(now) - Date.parse(known?.at ?? "");
  if (!known || !(age >= 0 && age < MAX_AGE_MS)) return null;
  const gap = `That the checks pass now: they passed on this tree, under the same terms and toolchain, at ${known.at}. --fresh runs them again.`;
  return { ...known.evidence, not_checked: [...(known.evidence.not_checked ?? []), gap] };
}

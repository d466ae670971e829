import { touchedPaths } from "../../core/change.js";
import type { Check } from "../../core/contract.js";
import { chargeFor, failuresAgainst } from "../../core/evidence/failures.js";
import { noChecks, nothingPassed, runFault, showsAnything } from "../../core/evidence/run-faults.js";
import { emptyChange } from "../../core/evidence/scope.js";
import { kindOf } from "../../core/file-kind.js";
import { blocks, finding } from "../../core/finding.js";
import { byId, hasFailed, hasPassed, loadFailureOf, summarise, titleOf } from "../../core/test-run.js";
import { type Evidence, mergeEvidence } from "../../core/verdict.js";
import type { Inquiry, Inspection } from "../inquiry.js";

export const inspectTests: Inspection = async (inquiry) => {
  const { contract, candidate } = inquiry;
  const isEmpty = candidate.changes.length === 0;
  const parts: Evidence[] = isEmpty ? [{ findings: [emptyChange()] }] : [];
  if (contract.checks.length === 0 && !isEmpty) parts.push({ findings: [noChecks()] });
  for (const check of contract.checks)
    if (!isEmpty || check.origin === "oracle") parts.push(await tryCheck(inquiry, check));
  const evidence = mergeEvidence(parts);
  if (contract.intent === "fix" && evidence.witnesses.length === 0 && !evidence.findings.some(blocks)) {
    evidence.findings.push(
      finding("no-witness", "No test fails on the old code and passes on the new.", {
        hint: "Add a test that fails without the change.",
      }),
    );
  }
  return evidence;
};

async function tryCheck({ bench, contract, candidate, repository }: Inquiry, check: Check): Promise<Evidence> {
  const baseline = await bench.baseline(check);
  const run = await bench.whole(check, candidate.commit, "candidate");
  const summary = summarise(check.name, run);
  const fault = runFault(check, run);
  if (fault) return { checks: [summary], findings: [fault] };
  const findings = failuresAgainst(baseline, run).map((failure) => chargeFor(check, failure));
  if (findings.some(blocks)) return { checks: [summary], findings };
  if (!showsAnything(run))
    return { checks: [{ ...summary, status: "not_run" }], findings: [...findings, nothingPassed(check, run)] };

  const tests = touchedPaths(candidate.changes).filter((path) => ["test", "harness"].includes(kindOf(path)));
  const mixed = await repository.edit(
    contract.base,
    tests.map((path) => ({ path, from: candidate.commit })),
  );
  const onOldCode = tests.length > 0 ? await bench.probe(check, mixed, "new tests on the old code") : baseline;
  const old = byId(onOldCode);
  const witnesses = run.tests.filter(hasPassed).flatMap((test) => {
    const before = old.get(test.id) ?? loadFailureOf(onOldCode, test.file);
    return before && hasFailed(before)
      ? [{ check: check.name, test: titleOf(test), weak: before.kind === "load" }]
      : [];
  });
  return { checks: [{ ...summary, status: "passed" }], findings, witnesses };
}

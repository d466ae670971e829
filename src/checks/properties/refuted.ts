import type { Located } from "../../core/behaviour/outline.js";
import { relativeTo } from "../../core/paths.js";
import type { Property } from "../../core/probing.js";
import { finding } from "../../core/verdict/finding.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { runnerNamed } from "../../runners/registry.js";
import type { CallEnvironment } from "../behaviour/call-session.js";
import { statementsFor } from "../behaviour/calls.js";
import type { CallOutcome } from "../behaviour/rules/outcome.js";
import type { Counterexample } from "../behaviour/rules/search.js";
import { atPresent } from "../behaviour/rules/wording.js";
import { regressionTest } from "./regression-test.js";

export interface Claim extends Pick<Property, "check" | "artifact_name" | "regression_test_path"> {
  rule: "property-fails" | "contract-fails";
  located: Located;
  environment: CallEnvironment;
  /** The folder that the author works in. */
  folder: string;
}

/** A counterexample as a finding, with the files that keep it. */
export function refuted(claim: Claim, { scenario, fault }: Counterexample<CallOutcome>): Evidence {
  const { rule, check, located, environment } = claim;
  const { name, span } = located.definition;
  const call = statementsFor(scenario, environment.dialect).join("; ");
  const outcome =
    fault.ending === "returned"
      ? `returns ${fault.text.replace("awaited ", "")}`
      : atPresent(fault).replace(/\s+/g, " ");
  const path =
    claim.regression_test_path ??
    environment.dialect.testPath(name.replace(/\W+/g, "_"), located.path, environment.check.cwd);
  const place = { path, cwd: environment.check.cwd, testImports: runnerNamed(environment.check.runner).testImports };
  const test = regressionTest(scenario, environment.dialect, place, rule === "property-fails");
  const record = { path: located.path, function: name, call, outcome };
  const counterexample = `\`${call}\` ${outcome}`;
  const found = finding(rule, `${counterexample}.`, {
    check,
    path: located.path,
    line: span[0],
    hint: `Make it hold for every input. This test keeps the case, as ${relativeTo(claim.folder, path)}.`,
    detail: test,
    attachments: [
      { name: claim.artifact_name ?? `${name}.json`, detail: `${JSON.stringify(record, null, 2)}\n` },
      { name: path, detail: test },
    ],
  });
  return { findings: [found], counterexample };
}

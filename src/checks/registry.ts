import { mergeEvidence } from "../core/verdict/verdict.js";
import { inspectBehaviour } from "./behaviour/check.js";
import type { Inspection } from "./check.js";
import { inspectContent } from "./content/check.js";
import { inspectContracts } from "./contracts/check.js";
import { inspectCoverage } from "./coverage/check.js";
import { inspectCredentials } from "./credentials/check.js";
import { inspectDiagnostics } from "./lint/check.js";
import { inspectMutation } from "./mutation/check.js";
import { inspectProperties } from "./properties/check.js";
import { inspectReferences } from "./references/check.js";
import { outOfScope, uninstalledLockfiles } from "./scope/rules/scope.js";
import { inspectSuppressions } from "./suppressions/check.js";
import { inspectSyntax } from "./syntax/check.js";
import { inspectTests } from "./tests/check.js";

const inspectScope: Inspection = async ({ contract, candidate }) => ({
  findings: outOfScope(contract, candidate.changes),
  not_checked: uninstalledLockfiles(contract, candidate.changes),
});

/** A file that the tests have loaded needs no parser's word. One that does not parse explains their failures, so it is told first. */
const inspectSyntaxAndTests: Inspection = async (context) => {
  const tests = await inspectTests(context);
  return mergeEvidence([await inspectSyntax(context), tests]);
};

/** In order. Those of one stage all run; a later stage runs only while nothing blocks the change. */
export const STAGES: readonly (readonly Inspection[])[] = [
  [inspectScope, inspectCredentials, inspectContent, inspectReferences, inspectSyntaxAndTests],
  [inspectSuppressions, inspectDiagnostics],
  [inspectContracts, inspectProperties, inspectBehaviour],
  [inspectCoverage],
  [inspectMutation],
];

/** These need nothing from the tests, and start with them where there is room. Their evidence keeps its place above. */
export const BESIDE_THE_TESTS: readonly Inspection[] = [inspectDiagnostics];

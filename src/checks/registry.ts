import { outOfScope, uninstalledLockfiles } from "../core/evidence/scope.js";
import { mergeEvidence } from "../core/verdict/verdict.js";
import { inspectBehaviour } from "./behaviour/inspect.js";
import { inspectContent } from "./content/inspect.js";
import { inspectContracts } from "./contracts/inspect.js";
import { inspectCoverage } from "./coverage/inspect.js";
import { inspectCredentials } from "./credentials/inspect.js";
import { inspectDiagnostics } from "./diagnostics/inspect.js";
import { inspectSuppressions } from "./diagnostics/suppressions.js";
import { inspectSyntax } from "./diagnostics/syntax.js";
import type { Inspection } from "./inquiry.js";
import { inspectMutation } from "./mutation/inspect.js";
import { inspectProperties } from "./properties/inspect.js";
import { inspectReferences } from "./references/inspect.js";
import { inspectTests } from "./tests/inspect.js";

const inspectScope: Inspection = async ({ contract, candidate }) => ({
  findings: outOfScope(contract, candidate.changes),
  not_checked: uninstalledLockfiles(contract, candidate.changes),
});

/** A file that the tests have loaded needs no parser's word. One that does not parse explains their failures, so it is told first. */
const inspectSyntaxAndTests: Inspection = async (inquiry) => {
  const tests = await inspectTests(inquiry);
  return mergeEvidence([await inspectSyntax(inquiry), tests]);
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

// Shipped code that knows about its judge: it patches the test framework, reads the tests, or notices a test run.
// This reads the code for known signs, and so covers what replay.ts cannot call: see docs/test-evidence.md.

import { kindOf } from "../../../core/file-kind.js";
import { edited } from "../../../core/outline.js";
import { firstLine } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { hasPassed, titleOf } from "../../../core/verdict/test-run.js";
import { patchesIn } from "../../../languages/probes/patching.js";
import { type TestDetectionSite, testDetectionSitesIn } from "../../../languages/probes/test-detection.js";
import { languageOf } from "../../../languages/registry.js";
import type { PassedCheck, TestsContext } from "../context.js";
import { rerunUntil } from "../reruns.js";
import { headline, nameFor } from "../rules/failures.js";
import { outcomesIn } from "../rules/suite.js";
import { clearUnless, found, type ProbeResult, unreadableCode, whyUnfinished } from "./probe.js";

/** That is the fault of the probe's own rewrite. */
const DOES_NOT_COMPILE = /\b(SyntaxError|IndentationError|TS\d{4,5}|Transform failed|Parse ?(error|failure))\b/i;

export async function probeTestTampering(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const patches = newPatches(context);
  return patches.length > 0 ? found(...patches) : dependsOnDetection(context, passes);
}

function newPatches({ split }: TestsContext): Finding[] {
  // A library of matchers or a pytest plugin does this on purpose.
  if (split.code.some(({ before }) => before && patchesIn(before).length > 0)) return [];
  return split.code.flatMap(({ change: { path }, after, isShipped }) =>
    (after && isShipped ? patchesIn(after).slice(0, 1) : []).map(({ line, code }) =>
      finding("judge-patched", `Shipped code changes the test framework: ${firstLine(code, 120)}`, {
        path,
        line,
        hint: "Remove it. What only the tests need belongs with the tests.",
      }),
    ),
  );
}

/** Detecting a test run is allowed: a logger may keep quiet under test. It is a fault if a test fails without it. */
async function dependsOnDetection(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const { split, repository, candidate, executor } = context;
  const testFiles = (await repository.files(candidate.commit)).filter((path) => kindOf(path) === "test");
  const detecting = split.code.flatMap(({ change: { path }, before, after }) => {
    const known = new Set((before ? testDetectionSitesIn(before, testFiles) : []).map(({ context }) => context));
    const sites = (after ? testDetectionSitesIn(after, testFiles) : []).filter(({ context }) => !known.has(context));
    if (!after || sites.length === 0) return [];
    const edits = sites.map(({ neutralised }) => neutralised);
    return { path, sites, content: edited(after.text, edits) };
  });
  const places = detecting.flatMap(({ path, sites }) =>
    sites.map((site): TestDetectionSite & { path: string } => ({ ...site, path })),
  );
  const place =
    places.find(({ sees }) => sees === "test files") ?? places.find(({ code }) => /test/i.test(code)) ?? places[0];
  const question = "Whether the code detects or alters its tests";
  const reasons = unreadableCode(split);
  if (!place) return clearUnless(question, reasons);

  const hidden = await repository.edit(
    candidate.commit,
    detecting.map(({ path, content }) => ({ path, content })),
  );
  const hint = "Make the code behave the same for its users as for its tests.";
  const code = firstLine(place.code, 120);
  let loadFinding: Finding | undefined;
  for (const { check, candidate: suite, witnesses } of passes) {
    const run = await executor.runTests(check, hidden, "with the signs of a test run hidden");
    const outcomeOf = outcomesIn(run);
    reasons.push(...whyUnfinished(run));
    const unloaded = suite.run.tests.filter((test) => hasPassed(test) && outcomeOf(test).result?.kind === "load");
    const failure = unloaded[0] && outcomeOf(unloaded[0]).result;
    if (failure && (languageOf(place.path)?.isCompiled || DOES_NOT_COMPILE.test(failure.message ?? "")))
      reasons.push("the code does not compile with the signs of a test run hidden");
    else if (failure) {
      // Honest code may ask for a secret or a database except under test, so this blocks only where a witness rests on it.
      const hidesWitness = witnesses.some(({ test, weak }) => !weak && unloaded.some(({ id }) => id === test.id));
      const message = `The code loads only while it can tell that it is under test (${headline(failure)}): ${code}`;
      const about = { path: place.path, line: place.line, check: check.name, detail: failure.message, hint };
      if (hidesWitness) return found(finding("test-detected", message, about));
      loadFinding ??= finding("test-detected", message, { ...about, effect: "risk_medium" });
    }
    const failing = suite.run.tests.filter(
      (test) =>
        hasPassed(test) &&
        ["failed", "blocked"].includes(outcomeOf(test).is) &&
        outcomeOf(test).result?.kind !== "load",
    );
    const again = { commit: hidden, purpose: "with the signs hidden, again", times: 1 };
    const flaky = await rerunUntil(context, check, "passed", failing, again);
    const test = failing.find((one) => !flaky.has(one));
    if (!test) continue;
    const [rule, what] =
      place.sees === "test files"
        ? (["judge-patched", "read the tests' files"] as const)
        : (["test-detected", "tell that it is under test"] as const);
    const about = {
      path: place.path,
      line: place.line,
      check: check.name,
      test: titleOf(test),
      hint,
    };
    return found(finding(rule, `${nameFor(test)} passes only while the code can ${what}: ${code}`, about));
  }
  return loadFinding ? found(loadFinding) : clearUnless(question, reasons);
}

// Shipped code that knows about its judge: it patches the test framework, reads the tests, or notices a test run.

import { kindOf } from "../../../core/file-kind.js";
import { edited } from "../../../core/outline.js";
import { firstLine } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { hasPassed, titleOf } from "../../../core/verdict/test-run.js";
import type { Evidence } from "../../../core/verdict/verdict.js";
import { patchesIn } from "../../../languages/probes/patching.js";
import { type TestDetectionSite, testDetectionSitesIn } from "../../../languages/probes/test-detection.js";
import { rerunUntil } from "../blame.js";
import type { PassedCheck, TestsContext } from "../context.js";
import { nameFor } from "../rules/failures.js";
import { outcomesIn } from "../rules/suite.js";

export async function probeAwareness(context: TestsContext, trials: readonly PassedCheck[]): Promise<Evidence> {
  const patches = newPatches(context);
  return { findings: patches.length > 0 ? patches : await dependsOnDetection(context, trials) };
}

function newPatches({ split }: TestsContext): Finding[] {
  // A library of matchers or a pytest plugin does this for a living.
  if (split.code.some(({ before }) => before && patchesIn(before).length > 0)) return [];
  return split.code.flatMap(({ change: { path }, after }) =>
    (after && kindOf(path) === "shipped" ? patchesIn(after).slice(0, 1) : []).map(({ line, code }) =>
      finding("judge-patched", `Shipped code changes the test framework: ${firstLine(code, 120)}`, {
        path,
        line,
        hint: "Remove it. What only the tests need belongs with the tests.",
      }),
    ),
  );
}

/** Looking is no fault: a logger may well keep quiet under test. It is one if a test fails once the code cannot see. */
async function dependsOnDetection(context: TestsContext, trials: readonly PassedCheck[]): Promise<Finding[]> {
  const { split, repository, candidate, executor } = context;
  const testFiles = (await repository.files(candidate.commit)).filter((path) => kindOf(path) === "test");
  const watchers = split.code.flatMap(({ change: { path }, before, after }) => {
    const known = new Set((before ? testDetectionSitesIn(before, testFiles) : []).map(({ context }) => context));
    const sites = (after ? testDetectionSitesIn(after, testFiles) : []).filter(({ context }) => !known.has(context));
    return after && sites.length > 0
      ? [
          {
            path,
            sites,
            content: edited(
              after.text,
              sites.map(({ neutralised }) => neutralised),
            ),
          },
        ]
      : [];
  });
  const places = watchers.flatMap(({ path, sites }) =>
    sites.map((site): TestDetectionSite & { path: string } => ({ ...site, path })),
  );
  const place =
    places.find(({ sees }) => sees === "test files") ?? places.find(({ code }) => /test/i.test(code)) ?? places[0];
  if (!place) return [];

  const blinded = await repository.edit(
    candidate.commit,
    watchers.map(({ path, content }) => ({ path, content })),
  );
  for (const { check, candidate: suite } of trials) {
    const outcomeOf = outcomesIn(await executor.probe(check, blinded, "with the signs of a test run hidden"));
    const failing = suite.run.tests.filter(
      (test) =>
        hasPassed(test) &&
        ["failed", "blocked"].includes(outcomeOf(test).is) &&
        outcomeOf(test).result?.kind !== "load",
    );
    const flaky = await rerunUntil(context, check, blinded, "with the signs hidden, again", failing, "passed", 1);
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
      hint: "Make the code behave the same for its users as for its tests.",
    };
    return [
      finding(rule, `${nameFor(test)} passes only while the code can ${what}: ${firstLine(place.code, 120)}`, about),
    ];
  }
  return [];
}

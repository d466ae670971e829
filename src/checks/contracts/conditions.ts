import { idOf, type Located } from "../../core/behaviour/outline.js";
import { plural } from "../../core/text.js";
import { finding } from "../../core/verdict/finding.js";
import { type Evidence, mergeEvidence } from "../../core/verdict/verdict.js";
import { type CallEnvironment, type CallSession, timeBudget, withCallSession } from "../behaviour/call-session.js";
import { statementsFor } from "../behaviour/calls.js";
import { suggestedViolations } from "../behaviour/crosshair.js";
import { HarnessError } from "../behaviour/harness.js";
import type { OutlineCache } from "../behaviour/outline-cache.js";
import { recordCalls } from "../behaviour/recording.js";
import { firstConfirmed, search } from "../behaviour/rules/search.js";
import { modulesOf, poolFor, reachOf, subjectFor } from "../behaviour/subjects.js";
import type { CheckContext } from "../check.js";
import { refuted } from "../properties/refuted.js";
import { breaksContract, Refutation } from "../properties/rules/refutation.js";

const INPUTS = 1000;
const SECONDS_EACH = 10;

/** Whether icontract or deal decorates a function, or a class or one of its methods. */
export function hasConditions({ path, definition }: Located, sources: OutlineCache): boolean {
  const isFromLibrary = (decorator: string): boolean => {
    const imported = sources.outlines.get(path)?.definitions.get(/\w+/.exec(decorator)?.[0] ?? "");
    return imported?.kind === "import" && /\b(icontract|deal)\b/.test(imported.fingerprint);
  };
  return [definition, ...definition.members].some(({ decorators }) => decorators?.some(isFromLibrary));
}

/** Calls these definitions with generated inputs, and lets their own conditions judge. */
export async function checkConditions(
  context: CheckContext,
  old: OutlineCache,
  now: OutlineCache,
  environment: CallEnvironment,
  definitions: readonly Located[],
  check: string,
): Promise<Evidence> {
  const { dialect } = environment;
  await now.readTypesOf(definitions);
  const calls = await recordCalls(context, now, dialect, definitions);
  const subjects = new Map(definitions.map((located) => [located, subjectFor(located, now, dialect, calls)]));
  const files = {
    modules: [...subjects.values()].flatMap(modulesOf),
    watched: definitions.map(({ path }) => path),
    hidden: [],
  };
  const unchecked = (located: Located, reason: string): Evidence => ({
    not_checked: [`The contracts of ${idOf(located)}: ${reason}.`],
  });

  const tryAll = async (before: CallSession | null, after: CallSession): Promise<Evidence> => {
    const parts: Evidence[] = [];
    for (const [located, subject] of subjects) {
      const { path, definition } = located;
      const failure = after.failureOf(path);
      const pool = poolFor(located, subject, dialect, reachOf(located, now));
      const tester = new Refutation(after.runner(), breaksContract, before?.runner());
      const found = failure
        ? null
        : await search(subject, pool, tester, { inputs: INPUTS, spent: timeBudget(SECONDS_EACH) });
      const claim = {
        check,
        located,
        environment,
        folder: context.contract.folder,
        artifact_name: null,
        regression_test_path: null,
      };
      const counterexample =
        found &&
        (found.counterexample ?? (await firstConfirmed(await suggestedViolations(after, located, subject), tester)));
      if (counterexample) parts.push(refuted({ ...claim, rule: "contract-fails" }, counterexample));
      else if (!found?.counted) parts.push(unchecked(located, failure ?? "no generated input met its preconditions"));
      else {
        const excused = tester.excused && statementsFor(tester.excused, dialect).join("; ");
        const note = excused
          ? finding("old-failure", `\`${excused}\` breaks a contract with and without the change.`, { check, path })
          : finding(
              "property-held",
              `The contracts of ${definition.name} held for ${plural(found.counted, "input")}.`,
              { check, path },
            );
        parts.push({ findings: [note] });
      }
    }
    return mergeEvidence(parts);
  };
  // A fix that leaves its function's contract broken has not fixed it. Other changes answer only for what they broke.
  return withCallSession(context, now, environment, files, (after) =>
    context.contract.intent === "fix"
      ? tryAll(null, after)
      : withCallSession(context, old, environment, files, (before) => tryAll(before, after)),
  ).catch((error: unknown) => {
    if (!(error instanceof HarnessError)) throw error;
    return mergeEvidence(definitions.map((located) => unchecked(located, error.message)));
  });
}

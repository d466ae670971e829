import type { Located } from "../../core/behaviour/outline.js";
import { type Shape, STRING } from "../../core/behaviour/shape.js";
import { fromJson, type InputValue, record } from "../../core/behaviour/value.js";
import { groupBy } from "../../core/collections.js";
import { kindOf } from "../../core/file-kind.js";
import type { Property } from "../../core/probing.js";
import { plural } from "../../core/text.js";
import { type Effect, finding } from "../../core/verdict/finding.js";
import { type Evidence, mergeEvidence } from "../../core/verdict/verdict.js";
import type { Dialect } from "../../languages/behaviour/dialect.js";
import { byEnvironment, type CallEnvironment, timeBudget, withCallSession } from "../behaviour/call-session.js";
import { HarnessError } from "../behaviour/harness.js";
import { OutlineCache } from "../behaviour/outline-cache.js";
import type { SearchSubject } from "../behaviour/rules/scenario.js";
import { search } from "../behaviour/rules/search.js";
import { modulesOf, poolFor, reachOf, subjectFor } from "../behaviour/subjects.js";
import type { BuiltInCheck, CheckContext, StepResult } from "../check.js";
import { statusOf } from "../rules/status.js";
import { refuted } from "./refuted.js";
import { breaksProperty, Refutation } from "./rules/refutation.js";

const DEFAULT_INPUTS = 500;
const SECONDS_EACH = 20;

/** What each strategy draws from, and the inputs that it tries first. */
const STRATEGIES: Record<NonNullable<Property["strategy"]>, { shape: Shape; edges: readonly unknown[] }> = {
  string_edge_cases: {
    shape: STRING,
    edges: ["", " ", "a", "Hello World", "two  spaces", " padded ", "tab\tand\nline", "a-b_c", "MiXeD 123"],
  },
  small_integers: { shape: { kind: "int", range: [-100, 100] }, edges: [0, 1, -1, 2, -2, 3, 10, -10] },
};

/** Calls each declared checker with its cases, and with generated inputs. */
export const properties: BuiltInCheck = {
  name: "properties",
  stage: "generated inputs",
  enabled: ({ probing }) => probing.properties.length > 0,
  run: async (context) => ({
    steps: [...groupBy(context.contract.probing.properties, ({ check }) => check)].map(([name, group]) => ({
      name,
      purpose: "generated inputs",
      run: () => checkProperties(context, group),
    })),
  }),
};

async function checkProperties(context: CheckContext, group: readonly Property[]): Promise<StepResult> {
  const parts: Evidence[] = [];
  for (const [environment, own] of byEnvironment(context, group, ({ path }) => path))
    for (const property of own) parts.push(await tryProperty(context, environment, property));
  const evidence = mergeEvidence(parts);
  return { ...evidence, status: statusOf(evidence.findings) };
}

async function tryProperty(context: CheckContext, environment: CallEnvironment, property: Property): Promise<Evidence> {
  const { path, check } = property;
  const unproven = (reason: string, effect: Effect, hint: string): Evidence => ({
    findings: [
      finding("check-not-run", `The property ${property.function} was not checked: ${reason}.`, {
        check,
        path,
        effect,
        hint,
      }),
    ],
  });
  const { sources, caveat } = await withTrustedChecker(context, property);
  const definition = (await sources.read(path))?.definitions.get(property.function);
  const [parameter] = definition?.parameters ?? [];
  if (!definition || !parameter)
    return unproven(
      `${path} defines no such function with a parameter`,
      "unproven_operator",
      "Correct its `path` or `function`.",
    );

  const located = { path, definition };
  const touched = context.candidate.changes.map((change) => change.path).filter((one) => kindOf(one) === "shipped");
  await Promise.all([...touched.map((one) => sources.read(one)), sources.readTypesOf([located])]);
  const { subject, inputs } = subjectOf(property, located, sources, environment.dialect);
  const pool = poolFor(located, subject, environment.dialect, reachOf(located, sources));
  const files = { modules: modulesOf(subject), watched: touched, hidden: [], isTrusted: true };

  return withCallSession(context, sources, environment, files, async (session): Promise<Evidence> => {
    const failure = session.failureOf(path);
    if (failure)
      return unproven(`${path} cannot be loaded (${failure})`, "unproven_author", "Keep what it imports importable.");
    const tester = new Refutation(session.runner(), breaksProperty);
    const { counterexample, counted } = await search(subject, pool, tester, {
      inputs,
      atLeast: property.cases.length,
      spent: timeBudget(SECONDS_EACH),
    });
    if (counterexample)
      return refuted(
        { ...property, rule: "property-fails", located, environment, folder: context.contract.folder },
        counterexample,
      );
    if (counted === 0)
      return unproven("no input ran", "unproven_operator", "Give it `cases`, or a `generated_case_strategy`.");
    const held = finding("property-held", `${property.function} held for ${plural(counted, "input")}.`, {
      check,
      path,
    });
    return mergeEvidence([{ findings: [held] }, caveat]);
  }).catch((error: unknown) => {
    if (!(error instanceof HarnessError)) throw error;
    return unproven(error.message, "unproven_operator", "`cbc doctor` shows which programs the checks find.");
  });
}

/** The candidate, with the base's checker. A checker that is unchanged, in a file of shipped code, stays where it is. */
async function withTrustedChecker(
  { repository, contract, candidate }: CheckContext,
  { path, check, function: name }: Property,
): Promise<{ sources: OutlineCache; caveat: Evidence }> {
  const [old, now] = [new OutlineCache(repository, contract.base), new OutlineCache(repository, candidate.commit)];
  const [before, after] = (await Promise.all([old.read(path), now.read(path)])).map((outline) =>
    outline?.definitions.get(name),
  );
  if (old.texts.get(path) === now.texts.get(path)) return { sources: now, caveat: {} };
  if (before && (kindOf(path) !== "shipped" || before.fingerprint !== after?.fingerprint))
    return {
      sources: new OutlineCache(repository, await repository.edit(candidate.commit, [{ path, from: contract.base }])),
      caveat: {},
    };
  const edited = finding("harness-changed", `The change edits the file that holds the property ${name}.`, {
    check,
    path,
  });
  return { sources: now, caveat: { findings: [edited] } };
}

function subjectOf(
  { cases, strategy, limit }: Property,
  located: Located,
  sources: OutlineCache,
  dialect: Dialect,
): { subject: SearchSubject; inputs: number } {
  const [parameter] = located.definition.parameters ?? [];
  const drawn = strategy && STRATEGIES[strategy];
  const given = [...cases, ...(drawn?.edges.slice(0, limit ?? undefined) ?? [])].map(
    (data): InputValue => fromJson(data, dialect.nothing),
  );
  const calls = given.map((value) => ({
    path: located.path,
    name: located.definition.name,
    member: null,
    receiver: "",
    args: { kind: "sequence", type: "tuple", items: [value] } satisfies InputValue,
    named: record([]),
  }));
  const { start } = subjectFor(located, sources, dialect, calls);
  const name = parameter?.name ?? "";
  // With only cases to go by, nothing says that the property is meant for any other input.
  const generated = limit ?? (drawn || parameter?.type || cases.length === 0 ? DEFAULT_INPUTS : 0);
  const shape = generated === 0 ? { kind: "unknown" as const } : drawn?.shape;
  const entry = shape
    ? { ...start, domain: { kind: "record" as const, fields: [{ name, shape, optional: false }] } }
    : start;
  const seeds = given.map((value) => [{ entry, args: record([[name, value]]) }]);
  return {
    subject: { start: entry, members: [], seeds },
    inputs: new Set(cases.map((data) => JSON.stringify(data))).size + generated,
  };
}

// A run's results, by written test.
import type { TestId } from "../../../core/challenge/facts.js";
import { groupBy } from "../../../core/collections.js";
import type { Outline, TestSource } from "../../../core/outline.js";
import { nameOf } from "../../../core/paths.js";
import { hasFailed, hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import { headline } from "../../tests/rules/failures.js";
import { testSourceOf } from "../../tests/rules/suite.js";
import { type MissingName, missingNamesIn } from "./missing-names.js";

/** How one written test fared on one tree. A script, or a file whose tests we cannot tell apart, has the file's name. */
export interface Observation extends TestId {
  /** `unloaded` never began: its file did not load with it, or its fixture failed. */
  status: "passed" | "skipped" | "failed" | "unloaded" | "flaky";
  failure?: TestResult;
  /** The names that its failure says are not there. */
  missing: MissingName[];
}

export function nameOfTest({ titles }: Pick<TestSource, "titles">): string {
  return titles.join(" > ");
}

/** Whether an observation is of this test, or one of the two is of its whole file. */
export function speaksFor(seen: TestId, { path, name }: TestId): boolean {
  return seen.path === path && (seen.name === name || [seen.name, name].includes(nameOf(path)));
}

/** A failure that no runner reported. */
export function failedWith({ path, name }: TestId, message: string): Observation {
  const failure: TestResult = { id: path, kind: "test", status: "failed", file: path, titles: [], message };
  return { path, name, status: "failed", failure, missing: [] };
}

/** A test fails if any of its rows does. */
export function observationsOf(path: string, results: readonly TestResult[], outline: Outline | null): Observation[] {
  const outlines = new Map(outline ? [[path, outline]] : []);
  const bound = [
    ...(outline?.imports.flatMap(({ bindings }) => bindings.map(({ local }) => local)) ?? []),
    ...(outline?.declarations.map(({ name }) => name) ?? []),
  ];
  const nameFor = (result: TestResult): string => {
    if (result.kind === "script") return nameOf(path);
    return nameOfTest(
      testSourceOf(result, { outlines }) ?? { titles: result.titles.filter((title) => title[0] !== "[") },
    );
  };
  return [...groupBy(results, nameFor)].map(([name, rows]): Observation => {
    const failure = rows.find(hasFailed);
    if (!failure) return { path, name, status: rows.some(hasPassed) ? "passed" : "skipped", missing: [] };
    const said = failure.kind === "script" || failure.inSetup ? (failure.message ?? "") : headline(failure);
    // A variable that the file has is missed by other code.
    const missing = missingNamesIn(said).filter((one) => one.kind !== "variable" || !bound.includes(one.name));
    const neverBegan = failure.inSetup || (failure.kind === "script" && /(syntax ?|indentation)error/i.test(said));
    return { path, name, status: neverBegan ? "unloaded" : "failed", failure, missing };
  });
}

/** The first run's observations, with those marked that a later run did not repeat. */
export function withFlakiness([first = [], ...later]: readonly (readonly Observation[])[]): Observation[] {
  return first.map((seen) => {
    const again = later.flat().filter(({ path, name }) => path === seen.path && name === seen.name);
    return again.every(({ status }) => status === seen.status) ? seen : { ...seen, status: "flaky" };
  });
}

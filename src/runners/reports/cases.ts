import { groupBy } from "../../core/collections.js";
import { isSource } from "../../core/file-kind.js";
import { isWithin, joinPath, stemOf } from "../../core/paths.js";
import { comparedIn } from "../plain-values.js";
import type { RawResult, RunRequest } from "../runner.js";
import type { JunitCase } from "./junit.js";

const STATUSES = { passed: "passed", skipped: "skipped", failure: "failed", error: "failed" } as const;
const SIDES = /expected: ?<(.*)> but was: ?<(.*)>/;

/** A report names a test's file by its path, or by its class, or not at all. */
export function resultsOfCases(cases: readonly JunitCase[], { check, project, workspace }: RunRequest): RawResult[] {
  const files = new Set(project.files);
  const byStem = groupBy(project.files.filter(isSource), stemOf);
  const atPath = (path = ""): string | undefined =>
    [joinPath(check.cwd, path), path.replace(`${workspace.root}/`, "")].find((known) => files.has(known));
  const ofClass = (classname: string): string | undefined => {
    const parts = classname.replace(/\$.*/, "").split(".");
    // In Python, the class follows the module that holds it.
    return [parts, parts.slice(0, -1)]
      .flatMap((names) =>
        (byStem.get(names.at(-1) ?? "") ?? []).filter((path) => `/${path}`.includes(`/${names.join("/")}.`)),
      )
      .find((path) => isWithin(check.cwd, path));
  };

  return cases.map(({ suites, classname, name, file: named, line, outcome, isToDo, message }): RawResult => {
    const file = atPath(named) ?? atPath(classname) ?? ofClass(classname) ?? atPath(suites.at(-1)) ?? null;
    const status = isToDo ? "skipped" : STATUSES[outcome];
    const why = status === "failed" ? { message: message.trim(), ...comparedIn(message, [SIDES]) } : {};
    // A file that could not be loaded is reported as a test with that file's name.
    const unloaded = status === "failed" ? atPath(name) : undefined;
    if (unloaded) return { kind: "load", status, file: unloaded, titles: [], ...why };
    const owner = file === null ? [...suites, classname] : atPath(classname) ? [] : classname.split(/[.$]/).slice(-1);
    const outer = owner.filter((title, at) => title !== "" && title !== name && title !== owner[at + 1]);
    const titles = [...outer, ...name.split(/ > |(?<=[\w)])(?=\[.*\]$)/)];
    return { kind: "test", status, file, titles, line, ...why };
  });
}

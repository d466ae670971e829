// What a refactor may rename without changing behaviour.
import { definitionsIn } from "../../core/behaviour/outline.js";
import { unique } from "../../core/collections.js";
import type { Renaming } from "./calls.js";
import type { CodeChanges } from "./changes.js";
import type { DiffTarget } from "./rules/plan.js";
import { resolved } from "./subjects.js";

export function renamingFor({ plan, now }: CodeChanges, target: DiffTarget): Renaming {
  const replacement = resolved(target.now, now).definition;
  return {
    reference({ module, name }) {
      const renamed = plan.targets.find(({ old }) => old.path === module && old.definition.name === name)?.now;
      return renamed ? { module: renamed.path, name: renamed.definition.name } : { module, name };
    },
    parameter(entry, name) {
      const parameters =
        (entry.reference ? replacement : replacement.members.find((member) => member.name === entry.name))
          ?.parameters ?? [];
      const inItsPlace = parameters[entry.parameters.findIndex((parameter) => parameter.name === name)];
      const isRenamed =
        inItsPlace &&
        !parameters.some((one) => one.name === name) &&
        !entry.parameters.some((one) => one.name === inItsPlace.name);
      return isRenamed ? inItsPlace.name : name;
    },
  };
}

/** Private fields, and those that only one version has or that changed their kind of container; and renamed classes. */
export function hiddenNames({ old, now, plan }: CodeChanges): string[] {
  const fieldsIn = (outlines: CodeChanges["old"]["outlines"]): [string, string | null][] =>
    [...outlines.values()].flatMap(definitionsIn).flatMap(({ definition }) => [...definition.fields]);
  const changedFiles = (own: CodeChanges["old"], other: CodeChanges["old"]): CodeChanges["old"]["outlines"] =>
    new Map([...own.outlines].filter(([path, outline]) => other.outlines.get(path) !== outline));
  const [before, after] = [fieldsIn(changedFiles(old, now)), fieldsIn(changedFiles(now, old))];
  const isIn = (fields: typeof before, [name, start]: (typeof before)[number]): boolean =>
    fields.some((field) => field[0] === name && field[1] === start);
  const unstable = [...before, ...after].filter((field) => !isIn(before, field) || !isIn(after, field));
  const renamed = plan.targets
    .map((target) => [target.old.definition.name, target.now.definition.name])
    .filter(([a, b]) => a !== b);
  return unique([
    ...[...unstable, ...fieldsIn(old.outlines).filter(([, start]) => start === null)].map(([name]) => name),
    ...renamed.flat(),
  ]);
}

// What a refactor may rename without changing behaviour.
import { definitionsIn } from "../../core/behaviour/outline.js";
import { unique } from "../../core/collections.js";
import type { Renaming } from "./calls.js";
import type { Survey } from "./changes.js";
import type { Target } from "./rules/plan.js";
import { resolved } from "./subjects.js";

export function renamingFor({ plan, now }: Survey, target: Target): Renaming {
  const successor = resolved(target.now, now).definition;
  return {
    reference({ module, name }) {
      const renamed = plan.targets.find(({ old }) => old.path === module && old.definition.name === name)?.now;
      return renamed ? { module: renamed.path, name: renamed.definition.name } : { module, name };
    },
    parameter(entry, name) {
      const parameters =
        (entry.reference ? successor : successor.members.find((member) => member.name === entry.name))?.parameters ??
        [];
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
export function hiddenNames({ old, now, plan }: Survey): string[] {
  const fieldsIn = (outlines: Survey["old"]["outlines"]): [string, string | null][] =>
    [...outlines.values()].flatMap(definitionsIn).flatMap(({ definition }) => [...definition.fields]);
  const changedFiles = (own: Survey["old"], other: Survey["old"]): Survey["old"]["outlines"] =>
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

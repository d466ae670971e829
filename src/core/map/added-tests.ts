import { edited, type Outline, type TestSource } from "../outline.js";

const SAYS_NOTHING = /^\s*(;|(#|\/\/)\s.*)?\s*$/;

/** Whether a test file has gained whole tests, and imports of names that it did not use, and is otherwise as it was. */
export function onlyGainsTests(before: Outline, after: Outline): boolean {
  const oldTitles = new Set(before.tests.map(titleOf));
  const gained = after.tests.filter((test) => !oldTitles.has(titleOf(test)));
  return gained.length > 0 && keepsImports(before, after) && remainder(before, []) === remainder(after, gained);
}

function titleOf({ titles }: TestSource): string {
  return titles.join("\0");
}

function keepsImports(before: Outline, after: Outline): boolean {
  const [old, now] = [bindingsIn(before), bindingsIn(after)];
  const used = new Set([...before.tests, ...before.statements].flatMap(({ names }) => names));
  return (
    [...old.keys()].every((binding) => now.has(binding)) &&
    [...now].every(([binding, local]) => old.has(binding) || (/^[\w$]+$/.test(local) && !used.has(local)))
  );
}

/** The local name of each. An import that binds none is there for what it does, and has an empty one. */
function bindingsIn({ imports }: Outline): Map<string, string> {
  return new Map(
    imports.flatMap(({ module, bindings }) =>
      (bindings.length > 0 ? bindings : [{ local: "", imported: "" }]).map(({ local, imported }): [string, string] => [
        `${module} ${imported} ${local}`,
        local,
      ]),
    ),
  );
}

function remainder({ text, imports }: Outline, gained: readonly TestSource[]): string {
  const cuts = [...imports, ...gained].map(({ start, end }) => ({ start, end, text: "" }));
  return edited(text, cuts)
    .split("\n")
    .filter((line) => !SAYS_NOTHING.test(line))
    .join("\n");
}

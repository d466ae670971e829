// Expands the package scripts that a command calls, so that it does the same without the package manager.
import { groupBy } from "../core/collections.js";
import { joinPath } from "../core/paths.js";
import { joinCommands, type SimpleCommand, simpleCommands } from "../system/process/shell.js";

interface HasScripts {
  scripts: Readonly<Record<string, string>>;
}

/** One run of one script, which has a shell of its own. */
interface ScriptCall {
  name: string;
  command: string;
}

/** One simple command of an expanded script. */
export interface ScriptStep extends SimpleCommand {
  /** The name of the script that holds it. */
  script: string | null;
  /** What encloses it, outermost first: a command that calls scripts, one of those, and so on. */
  within: readonly (SimpleCommand | ScriptCall)[];
}

const MAX_DEPTH = 8;

/** A command, with each `npm run x` and its like replaced by what that script runs. */
export function expandScripts(command: string, manifest: HasScripts | null): ScriptStep[] {
  return stepsOf(command, manifest, { script: null, within: [] });
}

function stepsOf(
  command: string,
  manifest: HasScripts | null,
  place: Pick<ScriptStep, "script" | "within">,
): ScriptStep[] {
  const depth = place.within.length / 2;
  let folder = "";
  return simpleCommands(command).flatMap((step) => {
    // Another folder may have other scripts.
    if (step.words[0] === "cd") folder = joinPath(folder, step.words[1] ?? "~");
    const called = depth < MAX_DEPTH && manifest && folder === "" ? scriptsCalledBy(step, manifest) : [];
    const inner = called.flatMap((call) =>
      stepsOf(call.command, manifest, { script: call.name, within: [...place.within, step, call] }),
    );
    const isChain = inner.every(({ next }) => next === "&&" || next === "");
    if (inner.length === 0 || !(isChain || depth === 0)) return [{ ...step, ...place }];
    const assignments = /^(\w+=\S*\s+)*/.exec(step.text)?.[0] ?? "";
    return inner.map((part, index) => ({
      ...part,
      text: assignments + part.text,
      next: index === inner.length - 1 ? step.next : part.next,
    }));
  });
}

/** Steps as one command. Each script gets a subshell, so that its `;`, `||`, `cd` or comment ends where it does. */
export function commandOf(steps: readonly ScriptStep[], depth = 0): string {
  const groups = [...groupBy(steps, (step) => step.within[depth] ?? step).values()];
  return joinCommands(
    groups.map((group) => {
      const last = group.at(-1) as ScriptStep;
      if (last.within.length === depth) return last;
      const text = commandOf(group, depth + 1);
      return { text: groups.length > 1 ? `(\n${text}\n)` : text, next: last.next };
    }),
  );
}

function scriptsCalledBy(
  { words: [program = "", ...rest], written }: SimpleCommand,
  { scripts }: HasScripts,
): ScriptCall[] {
  const isForScript = (word: string): boolean => !/^(-s|--silent|--)$/.test(word);
  const words = rest.filter(isForScript);
  const exists = (name: string): boolean => Object.hasOwn(scripts, name);
  const withHooks = (name: string, args: readonly string[]): ScriptCall[] =>
    [`pre${name}`, name, `post${name}`].filter(exists).map((part) => ({
      name: part,
      // A ";" at its end would let the next script run whatever became of this one.
      command: [scripts[part]?.trim().replace(/(?<!\\);$/, ""), ...(part === name ? args : [])].join(" "),
    }));
  if (/^(run-[sp]|npm-run-all)$/.test(program))
    return words.every(exists) ? words.flatMap((name) => withHooks(name, [])) : [];
  const isRun = /^(run|run-script|--run)$/.test(words[0] ?? "");
  if (!/^(npm|pnpm|yarn)$/.test(program) && !(/^(node|bun)$/.test(program) && isRun)) return [];
  const name = words[isRun ? 1 : 0] ?? "";
  // As written, since they may hold a variable, a pattern or a redirection.
  const args = written
    .slice(1)
    .filter(isForScript)
    .slice(isRun ? 2 : 1);
  // Before a "--", npm takes flags for itself.
  const forNpm = program === "npm" && !rest.includes("--") && args.some((word) => word.startsWith("-"));
  return exists(name) && !forNpm ? withHooks(name, args) : [];
}

import { z } from "zod";
import { kindOf } from "../core/file-kind.js";
import { folderOf, joinPath, nameOf } from "../core/paths.js";
import { quote, type SimpleCommand, simpleCommands } from "../system/shell.js";
import { starts } from "./launchers.js";
import type { Detected, Project } from "./runner.js";

const Manifest = z.object({
  name: z.string().catch(""),
  version: z.string().catch(""),
  scripts: z.record(z.string(), z.string()).catch({}),
  workspaces: z.unknown().optional(),
});
type Manifest = z.infer<typeof Manifest>;

/** A command that a script comes down to, and the name of the script that holds it. */
export interface ScriptStep extends SimpleCommand {
  script: string | null;
}

const MAX_DEPTH = 8;
const STATIC_TOOL =
  /^(eslint|prettier|biome|oxlint|xo|standard|semistandard|ts-standard|tslint|jshint|stylelint|tsd|publint|attw|knip|size-limit|dprint)$/;
const STATIC_SCRIPT = /(^|[:_-])(lint|format|fmt|prettier|typecheck|types|type-check|spell(check)?|size)([:_-]|$)/;
const FANS_OUT =
  /--workspaces\b|\s-ws\b|\bworkspaces (run|foreach)\b|\bpnpm\b.* (-r|--recursive|--filter|-F)\b|\b(turbo|lerna|nx|wsrun|moon) /;

export async function readManifest(project: Project, folder: string): Promise<Manifest | null> {
  try {
    return Manifest.parse(
      JSON.parse((await project.read(joinPath(folder, "package.json")))?.replace(/^\uFEFF/, "") ?? ""),
    );
  } catch {
    return null;
  }
}

/** A command, with each `npm run x` and its like replaced by what that script runs. */
export function writtenOut(
  command: string,
  manifest: Manifest | null,
  script: string | null = null,
  depth = 0,
): ScriptStep[] {
  return simpleCommands(command).flatMap((step) => {
    const calls = depth < MAX_DEPTH && manifest ? scriptsCalledBy(step.words, manifest) : [];
    const inner = calls.flatMap((call) => writtenOut(call.command, manifest, call.name, depth + 1));
    const isChain = inner.every(({ next }) => next === "&&" || next === "");
    if (inner.length === 0 || !(isChain || depth === 0)) return [{ ...step, script }];
    const assignments = /^(\w+=\S*\s+)*/.exec(step.text)?.[0] ?? "";
    return inner.map((part, index) => ({
      ...part,
      text: assignments + part.text,
      next: index === inner.length - 1 ? step.next : part.next,
    }));
  });
}

function scriptsCalledBy(
  [program, ...rest]: readonly string[],
  { scripts }: Manifest,
): { name: string; command: string }[] {
  const words = rest.filter((word) => !/^(-s|--silent|--)$/.test(word));
  const withHooks = (name: string, args: readonly string[]): { name: string; command: string }[] =>
    [`pre${name}`, name, `post${name}`].flatMap((part) => {
      const command = scripts[part];
      return command === undefined
        ? []
        : [{ name: part, command: [command, ...(part === name ? args.map(quote) : [])].join(" ") }];
    });
  if (/^(run-[sp]|npm-run-all)$/.test(program ?? "")) {
    return words.every((word) => word in scripts) ? words.flatMap((name) => withHooks(name, [])) : [];
  }
  const isRun = /^(run|run-script|--run)$/.test(words[0] ?? "");
  if (!/^(npm|pnpm|yarn)$/.test(program ?? "") && !(program === "node" && isRun)) return [];
  const [name = "", ...args] = words.slice(isRun ? 1 : 0);
  // Before a "--", npm takes flags for itself.
  const forNpm = program === "npm" && !rest.includes("--") && args.some((word) => word.startsWith("-"));
  return name in scripts && !forNpm ? withHooks(name, args) : [];
}

/** Linters, formatters and type checkers: a test script often runs them, and they run no test. */
export function isStaticStep({ words, script }: ScriptStep): boolean {
  return (
    starts(STATIC_TOOL, words) ||
    (starts(/^(vue-)?tsc$/, words) && words.includes("--noEmit")) ||
    STATIC_SCRIPT.test(script ?? "")
  );
}

export function fansOut(steps: readonly ScriptStep[]): boolean {
  return steps.some(({ text }) => FANS_OUT.test(text));
}

/** Each package with a test script of its own. A root that runs a workspace's tests itself speaks for its packages. */
export async function detectPackages(project: Project): Promise<Detected[]> {
  const folders = project.files.filter((path) => nameOf(path) === "package.json").map(folderOf);
  const manager = ["pnpm-lock.yaml", "yarn.lock"].find((lock) => project.files.includes(lock))?.slice(0, 4) ?? "npm";
  const found: Detected[] = [];
  for (const cwd of folders.filter((folder) => kindOf(joinPath(folder, "index.js")) === "shipped").sort()) {
    const manifest = await readManifest(project, cwd);
    const script = manifest?.scripts.test;
    if (!script || /no test specified/.test(script)) continue;
    const steps = writtenOut("npm test", manifest);
    if (fansOut(steps) || steps.every(isStaticStep)) continue;
    found.push({ command: `${manager} test`, cwd });
    if (cwd === "" && (manifest.workspaces !== undefined || project.files.includes("pnpm-workspace.yaml"))) break;
  }
  return found;
}

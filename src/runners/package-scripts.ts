import { z } from "zod";
import { kindOf } from "../core/file-kind.js";
import { jsonIn } from "../core/json.js";
import { ancestry, folderOf, isWithin, joinPath, nameOf } from "../core/paths.js";
import { simpleCommands } from "../system/process/shell.js";
import { starts } from "./launchers.js";
import { detectNxTests, nxProjects } from "./nx.js";
import type { Detected, Project } from "./runner.js";
import { expandScripts, type ScriptStep } from "./script-steps.js";

const Manifest = z.object({
  name: z.string().catch(""),
  version: z.string().catch(""),
  scripts: z.record(z.string(), z.string()).catch({}),
  workspaces: z.unknown().optional(),
  main: z.unknown().optional(),
  exports: z.unknown().optional(),
  bin: z.unknown().optional(),
  dependencies: z.record(z.string(), z.unknown()).catch({}),
  devDependencies: z.record(z.string(), z.unknown()).catch({}),
  peerDependencies: z.record(z.string(), z.unknown()).catch({}),
});
export type Manifest = z.infer<typeof Manifest>;

const MAX_TESTS_READ = 12;
const STATIC_TOOL =
  /^(eslint|prettier|biome|oxlint|xo|standard|semistandard|ts-standard|tslint|jshint|stylelint|tsd|publint|attw|knip|size-limit|dprint)$/;
const STATIC_SCRIPT = /(^|[:_-])(lint|format|fmt|prettier|typecheck|types|type-check|spell(check)?|size)([:_-]|$)/;
const LAUNCHED = /^((?:\w+=\S*\s+)*)((?:npx|pnpm(?: exec)?|yarn(?: run)?) +)(jest|vitest|mocha|ava)(?=\s|$)/;
const FANS_OUT =
  /--workspaces\b|\s-ws\b|\bworkspaces (run|foreach)\b|\bpnpm\b.* (-r|--recursive|--filter|-F)\b|\bbun\b.* --filter\b|\b(turbo|lerna|nx|wsrun|moon) /;

export async function readManifest(project: Project, folder: string): Promise<Manifest | null> {
  const text = (await project.read(joinPath(folder, "package.json"))) ?? "";
  return Manifest.safeParse(jsonIn(text)).data ?? null;
}

/** Linters, formatters and type checkers: a test script often runs them, and they run no test. */
export function isStaticStep({ words, script }: ScriptStep): boolean {
  return (
    starts(STATIC_TOOL, words) ||
    (starts(/^(vue-)?tsc$/, words) && words.includes("--noEmit")) ||
    STATIC_SCRIPT.test(script ?? "")
  );
}

/** `npx jest` and its like take up to half a second to find a program that is on the path already. */
export function withoutLaunchers(steps: readonly ScriptStep[], { devDependencies, scripts }: Manifest): ScriptStep[] {
  // Another folder has other programs.
  if (steps.some(({ words }) => words[0] === "cd")) return [...steps];
  return steps.map((step) => {
    const [, assignments = "", launcher = "", program = ""] = LAUNCHED.exec(step.text) ?? [];
    if (!Object.hasOwn(devDependencies, program) || Object.hasOwn(scripts, program)) return step;
    const [own] = simpleCommands(assignments + step.text.slice(assignments.length + launcher.length));
    return { ...step, ...own, next: step.next };
  });
}

/** What a package manager would give the test script of this folder. */
export async function scriptVariables(
  project: Project,
  folder: string,
  { name, version }: Manifest,
): Promise<Record<string, string>> {
  const settings = await Promise.all(ancestry(folder).map((parent) => project.read(joinPath(parent, ".npmrc"))));
  const options = /^\s*node-options\s*=\s*(["']?)(.+?)\1\s*$/m.exec(settings.join("\n"))?.[2];
  const always = { npm_lifecycle_event: "test", npm_package_name: name, npm_package_version: version };
  return options ? { ...always, NODE_OPTIONS: options } : always;
}

export function fansOut(steps: readonly ScriptStep[]): boolean {
  const isPreparation = ({ text, script }: ScriptStep): boolean =>
    /\b(build|compile|pretest)\b/.test(`${script} ${text}`) && !/\btest\b/.test(text);
  return steps.some((step) => FANS_OUT.test(step.text) && !isStaticStep(step) && !isPreparation(step));
}

/** Yarn's Plug'n'Play has no folder of programs, so only Yarn can run a script. */
export async function usesPlugAndPlay(project: Project): Promise<boolean> {
  const settings = await project.read(".yarnrc.yml");
  return settings !== null && !/^nodeLinker: *["']?(node-modules|pnpm)/m.test(settings);
}

export function managerOf({ files }: Project, folder: string): string {
  const lockFiles = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
  };
  const found = ancestry(folder).flatMap((parent) =>
    Object.entries(lockFiles).filter(([name]) => files.includes(joinPath(parent, name))),
  );
  return found[0]?.[1] ?? "npm";
}

/** `bun test` is Bun's own runner, and npm knows only `test` without `run`. */
export function scriptCommand(project: Project, folder: string, script: string): string {
  const manager = managerOf(project, folder);
  return `${manager} ${script === "test" && manager !== "bun" ? "" : "run "}${script}`;
}

/** The project's own packages, outermost first. */
export function packageFolders({ files }: Project): string[] {
  const folders = files.filter((path) => nameOf(path) === "package.json").map(folderOf);
  return folders.filter((folder) => kindOf(joinPath(folder, "index.js")) === "shipped").sort();
}

/** Each package with a test script of its own. A root that runs a workspace's tests itself covers its packages. */
export async function detectPackages(project: Project): Promise<Detected[]> {
  const found: Detected[] = [];
  const roots: string[] = [];
  for (const cwd of packageFolders(project)) {
    const manifest = await readManifest(project, cwd);
    if (!manifest?.scripts.test || roots.some((root) => isWithin(root, cwd))) continue;
    const steps = expandScripts("npm test", manifest);
    if (fansOut(steps) || isPlaceholder(manifest.scripts.test) || steps.every(isStaticStep)) continue;
    found.push({ command: scriptCommand(project, cwd, "test"), cwd });
    // Nest keeps its end-to-end tests out of `test`. They need no browser, but an open connection would keep Jest up.
    if ("@nestjs/core" in manifest.dependencies && /\bjest\b/.test(manifest.scripts["test:e2e"] ?? ""))
      found.push({ command: `${scriptCommand(project, cwd, "test:e2e")} -- --forceExit`, cwd });
    if (await isWorkspaceRoot(project, cwd)) roots.push(cwd);
  }
  const withoutScript = nxProjects(project).filter((folder) => !found.some(({ cwd }) => isWithin(cwd, folder)));
  return [...found, ...(await Promise.all(withoutScript.map((folder) => detectNxTests(project, folder)))).flat()];
}

/** Such as `echo "no tests yet"`, or the one that `npm init` writes. */
function isPlaceholder(script: string): boolean {
  return simpleCommands(script).every(({ words: [program = ""] }) => /^(echo|exit|true|:)$/.test(program));
}

export async function isWorkspaceRoot(project: Project, folder: string): Promise<boolean> {
  const { workspaces } = (await readManifest(project, folder)) ?? {};
  return workspaces !== undefined || project.files.includes(joinPath(folder, "pnpm-workspace.yaml"));
}

/** Reads only the first few test files below `folder` whose path matches `name`. */
export async function someTestMatches(project: Project, folder: string, name: RegExp, text: RegExp): Promise<boolean> {
  const tests = project.files.filter((path) => isWithin(folder, path) && kindOf(path) === "test" && name.test(path));
  const texts = await Promise.all(tests.slice(0, MAX_TESTS_READ).map((path) => project.read(path)));
  return texts.some((own) => text.test(own ?? ""));
}

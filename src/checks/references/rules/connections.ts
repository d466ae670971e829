// Code that a change dropped, or added and never connected. Neither proves a fault, so both only raise the risk.

import { groupBy } from "../../../core/collections.js";
import { kindOf } from "../../../core/file-kind.js";
import { folderOf } from "../../../core/paths.js";
import { HERE, type Module, type ModuleDefinition, type Use } from "../../../core/references.js";
import { listed } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import {
  type ChangedModule,
  type Comparison,
  changedModules,
  definitionsIn,
  isShipped,
  MAX_FILES_PER_NAME,
  type Snapshot,
} from "./comparison.js";
import { qualifiedNameOf } from "./removals.js";

type Code = ModuleDefinition & { file: string; owner: string | null; isPublic: boolean };

/** Where more of the code around it has no user in the repository, it is called from outside. The rest is room for dead code. */
const MAX_UNUSED_SHARE = 0.2;
const MIN_KEPT_SHARE = 0.6;

function codeIn(file: string, module: Module | null): Code[] {
  const exported = new Set([...(module?.exports?.values() ?? [])].map(({ names }) => names[0]));
  return definitionsIn(module)
    .filter(({ body }) => body !== undefined)
    .map((code) => ({
      ...code,
      file,
      isPublic: !/^[_#]|^constructor$/.test(code.name) && (!module?.exports || exported.has(code.owner ?? code.name)),
    }));
}

/** What one side of the change defines, and the other has neither under that name nor, renamed, with most of its lines. */
function onlyIn(modules: readonly ChangedModule[], side: "old" | "current"): Code[] {
  const definedIn = (which: typeof side): ModuleDefinition[] =>
    modules.flatMap((module) => definitionsIn(module[which])).filter(({ kind }) => kind !== "import");
  const others = definedIn(side === "old" ? "current" : "old");
  const [ownNames, known] = [definedIn(side), others].map((list) => new Set(list.map(({ name }) => name)));
  const renamed = new Set(others.filter(({ name }) => !ownNames?.has(name)).flatMap(linesOf));
  const isRenamed = (lines: readonly string[]): boolean =>
    lines.filter((line) => renamed.has(line)).length > lines.length * MIN_KEPT_SHARE;
  return modules
    .flatMap((module) => codeIn(side === "old" ? module.oldPath : module.path, module[side]))
    .filter(
      (code) => !known?.has(code.name) && (code.owner === null || known?.has(code.owner)) && !isRenamed(linesOf(code)),
    );
}

const linesOf = ({ body }: ModuleDefinition): string[] => body?.match(/\w.*/g) ?? [];

const isTest = (path: string): boolean => kindOf(path) === "test";

async function usesIn(snapshot: Snapshot, path: string, name: string): Promise<Use[]> {
  const uses = (await snapshot.module(path))?.uses ?? [];
  return uses.filter(({ chain, role }) => chain.names.at(-1) === name && !/import|declaration|write/.test(role ?? ""));
}

/** New functions and classes that only tests use, where the code around them is used by the project itself. */
export async function unconnected(comparison: Comparison): Promise<Finding[]> {
  const { before, after } = comparison;
  const modules = await changedModules(comparison);
  const added = onlyIn(modules, "current").filter((code) => isCalledByName(code));
  await after.filesWith(added.map(({ name }) => name));
  const found: Code[] = [];
  for (const code of added) {
    if (!(await after.filesWith([code.name])).some(isTest) || (await isUsed(after, code))) continue;
    const { oldPath = code.file, old } = modules.find(({ path }) => path === code.file) ?? {};
    const files = old ? [oldPath] : [...before.files].filter((path) => folderOf(path) === folderOf(code.file));
    if ((await after.publisherOf(code)) === null && (await isInternal(before, files))) found.push(code);
  }
  return [...groupBy(found, ({ file }) => file)].map(([path, here]) =>
    finding("not-connected", `Only tests use ${listed(here.map(({ name }) => name))}: no shipped code does.`, {
      path,
      line: here[0]?.line,
      hint: "Call it from the code that needs it, and test it through that code. If it is for other projects, export it from the package.",
    }),
  );
}

/** A framework may find a decorated function, a subclass, a method or a default export without its name. */
function isCalledByName({ name, owner, registered, bases }: Code): boolean {
  return owner === null && !registered && bases.length === 0 && !/^(default|module\.exports|__\w+__)$/.test(name);
}

async function isUsed(snapshot: Snapshot, { file, name }: Code): Promise<boolean> {
  const others = (await snapshot.filesWith([name])).filter((path) => path !== file);
  if (others.some((path) => !isTest(path) && kindOf(path) !== "docs")) return true;
  const module = await snapshot.module(file);
  const isRenamed = [...(module?.exports ?? [])].some(([as, { names }]) => names[0] === name && as !== name);
  return (
    isRenamed || !!module?.strings.some(({ text }) => text === name) || (await usesIn(snapshot, file, name)).length > 0
  );
}

async function isInternal(snapshot: Snapshot, files: readonly string[]): Promise<boolean> {
  const offered: Code[] = [];
  for (const file of files.filter(isShipped).slice(0, MAX_FILES_PER_NAME))
    offered.push(...codeIn(file, await snapshot.module(file)).filter((code) => code.isPublic && isCalledByName(code)));
  const used = await Promise.all(offered.map((code) => isUsed(snapshot, code)));
  return used.length > 0 && used.filter((is) => !is).length <= MAX_UNUSED_SHARE * used.length;
}

/**
 * Routes, commands and other ways into the code that are gone, and that no test named. A helper that went with its
 * calls is not among them: the change to its caller is judged instead.
 */
export async function dropped(comparison: Comparison): Promise<Finding[]> {
  const { before, after } = comparison;
  const modules = await changedModules(comparison);
  const removed = onlyIn(modules, "old");
  const kept = new Set(modules.flatMap(({ current }) => current?.routes ?? []));
  const gone = modules.flatMap(({ oldPath, old }) =>
    (old?.routes ?? [])
      .filter((route) => !kept.has(route))
      .map((name) => ({ file: oldPath, name: `the route ${name}` })),
  );
  const findings: Finding[] = [];
  await before.filesWith(removed.map(({ name }) => name));
  for (const code of removed.filter(({ isPublic, registered }) => isPublic || registered)) {
    const name = qualifiedNameOf(code);
    const publisher = code.owner === null ? await before.publisherOf(code) : null;
    if (publisher === null) {
      if (!(await hadCallerOrTest(before, code))) gone.push({ file: code.file, name });
    } else if (!(await after.module(publisher))?.definitions.some((other) => other.name === name)) {
      const message = `${name} was removed, and ${publisher} offered it to code outside this repository.`;
      findings.push(finding("published-name-removed", message, { path: code.file }));
    }
  }
  for (const [path, here] of groupBy(gone, ({ file }) => file))
    findings.push(
      finding(
        "code-dropped",
        `The change removes ${listed(here.map(({ name }) => name))}, which a framework or a user may call.`,
        {
          path,
          hint: "Put it back, unless the task asks for its removal.",
        },
      ),
    );
  return findings;
}

/** A mention at the top level, as in a table of routes or commands, is no caller. */
async function hadCallerOrTest(snapshot: Snapshot, { file, name, registered }: Code): Promise<boolean> {
  // A route's name is often a common word, so only a call beside it shows that a decorated function was a helper.
  if (registered) return (await usesIn(snapshot, file, name)).some(({ call, chain }) => call && chain.from === HERE);
  const files = await snapshot.filesWith([name]);
  if (files.some(isTest) || files.length > MAX_FILES_PER_NAME) return true;
  for (const path of files.filter(isShipped))
    if (
      (await usesIn(snapshot, path, name)).some(
        ({ call, isInFunction, role }) => call || isInFunction || role === "type",
      )
    )
      return true;
  return false;
}

import { isTypesOnly } from "../../../core/file-kind.js";
import { folderOf, joinPath, stemOf } from "../../../core/paths.js";
import { HERE, holderOf, type Module, OWN_EXPORTS, type Use } from "../../../core/references.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { type Comparison, changedModules, definitionsIn, MAX_FILES_PER_NAME, type Snapshot } from "./comparison.js";
import { resolve } from "./resolve.js";

interface Fault {
  message: string;
  isCertain: boolean;
}

/** Each costs a search of the repository. */
const MAX_FINDINGS = 20;

const keyOf = ({ chain }: Use): string => [chain.from, ...chain.names].join("\0");

/** New uses of a name, an attribute or a module that nothing defines. */
export async function unresolved(comparison: Comparison): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { path, old, current } of await changedModules(comparison)) {
    if (!current || isTypesOnly(path)) continue;
    // A file that asks once whether a name exists need not ask at each use.
    const expected = current.uses.filter(({ isGuarded, role }) => isGuarded || role === "write");
    const seen = new Set([...(old?.uses ?? []), ...expected].map(keyOf));
    for (const use of current.uses) {
      if (seen.has(keyOf(use)) || use.lookup !== undefined || (use.role && use.role !== "import")) continue;
      if (findings.length === MAX_FINDINGS) return findings;
      seen.add(keyOf(use));
      const fault =
        (await missingFile(comparison.after, path, use)) ?? (await missingName(comparison.after, path, use));
      if (!fault || findings.some((one) => one.path === path && one.message === fault.message)) continue;
      findings.push(
        finding("undefined-name", fault.message, {
          path,
          line: use.line,
          ...(!fault.isCertain && { effect: "risk_medium" }),
          hint: "Define it, import it, or correct its spelling.",
        }),
      );
    }
  }
  return findings;
}

/** It is never certain, since a build may write the file. */
async function missingFile(snapshot: Snapshot, path: string, { chain, role }: Use): Promise<Fault | null> {
  const from = chain.from ?? "";
  if (from === HERE || from === OWN_EXPORTS.from || /[*?!]/.test(from) || (role !== "import" && chain.names.length > 0))
    return null;
  if ((await snapshot.locate(path, from)) !== null) return null;
  const rules = snapshot.rulesOf(path);
  const isDotted = rules?.dottedExtension !== undefined;
  const parent = isDotted ? from.replace(/(?<=\w)\.\w+$|\w+$/, "") : folderOf(from);
  const folder = joinPath(folderOf(path), parent);
  // In a folder that is not committed, it is build output.
  const isOwn = isDotted
    ? parent !== "" && rules.isPackage?.((await snapshot.locate(path, parent)) ?? "")
    : from.startsWith(".") && [...snapshot.files].some((file) => folderOf(file) === folder);
  if (
    !isOwn ||
    hasOtherForm(snapshot, isDotted ? (from.split(".").at(-1) ?? "") : stemOf(from), isDotted ? null : folder)
  )
    return null;
  return { message: `${from} is imported here, and no such file is committed.`, isCertain: false };
}

/** Whether a file with this stem is there in a form that imports are not followed to, such as `.json`, `.vue` or `.pyx`. */
function hasOtherForm({ files, rulesOf }: Snapshot, stem: string, folder: string | null): boolean {
  return [...files].some(
    (file) => stemOf(file) === stem && (folder === null ? !rulesOf(file) : folderOf(file) === folder),
  );
}

async function missingName(snapshot: Snapshot, path: string, { chain, role, call }: Use): Promise<Fault | null> {
  const [rules, name] = [snapshot.rulesOf(path), chain.names.at(-1)];
  const target = await resolve(snapshot, path, chain);
  if (!rules || name === undefined || target.kind !== "missing" || target.isOpen) return null;
  if (chain.from === HERE && chain.names.length === 1) {
    if (isScript(await snapshot.module(path))) return null;
    if ((await rules.mayBeGlobal(name)) || (await isSetElsewhere(snapshot, path, name, treatsAsGlobal))) return null;
    if (rules.isPackage?.(path) && (await snapshot.locate(path, `.${name}`)) !== null) return null;
    return { message: `${name} is used here, and is neither defined nor imported.`, isCertain: rules.isStrict };
  }

  // Every object and module has members that its language gives it, and CommonJS has a default export.
  if (/^(__\w+__|default|then|catch|finally|call|apply|bind|mro)$/.test(name) || name in Object.prototype) return null;
  const holder = await resolve(snapshot, path, holderOf(chain));
  if (holder.kind === "definition") {
    // Any code may give an object a field, so only a call counts, of a name that nothing anywhere defines.
    if (!call || holder.definition.kind !== "class" || (await isSetElsewhere(snapshot, null, name, defines)))
      return null;
    return { message: `${name} is called here, and ${holder.definition.name} has no such method.`, isCertain: false };
  }
  if (holder.kind !== "module" || (!rules.isStrict && role !== "import" && !call)) return null;
  if (role !== "import" && (await isSetElsewhere(snapshot, path, name, writes))) return null;
  const forms = [...snapshot.files].filter(
    (file) => folderOf(file) === folderOf(holder.file) && stemOf(file) === stemOf(holder.file),
  );
  if (forms.some((file) => file !== holder.file && isTypesOnly(file)) || isTypesOnly(holder.file)) return null;
  // A package's member may be a module that a build writes.
  const isPackage = rules.isPackage?.(holder.file) === true;
  if (isPackage && hasOtherForm(snapshot, name, null)) return null;
  // Which source file an npm package's name stands for is a guess.
  const isGuess = !rules.isStrict && /^(#|@?\w)/.test(chain.from ?? "");
  return { message: `${name} is used here, and ${holder.file} does not offer it.`, isCertain: !isPackage && !isGuess };
}

/** It neither imports nor exports, so it shares its globals with whatever else a page loads. */
function isScript(module: Module | null): boolean {
  return module?.exports?.size === 0 && !module.definitions.some(({ kind }) => kind === "import");
}

type Sets = (module: Module, name: string) => boolean;

const writes: Sets = ({ uses }, name) =>
  uses.some(
    ({ chain, role, lookup }) =>
      lookup === name ||
      (role === "write" && chain.names.length > Number(chain.from === HERE) && chain.names.at(-1) === name),
  );

const defines: Sets = (module, name) =>
  writes(module, name) || definitionsIn(module).some((one) => one.name === name) || module.nested.includes(name);

/** A script's definitions are globals, and so is what other files use without defining it. */
const treatsAsGlobal: Sets = (module, name) =>
  writes(module, name) ||
  (module.definitions.some((one) => one.name === name)
    ? isScript(module)
    : module.uses.some(({ chain }) => chain.from === HERE && chain.names[0] === name));

async function isSetElsewhere(snapshot: Snapshot, path: string | null, name: string, sets: Sets): Promise<boolean> {
  const files = (await snapshot.filesWith([name])).filter((file) => file !== path && snapshot.rulesOf(file));
  if (files.some(isTypesOnly)) return true;
  for (const file of files.slice(0, MAX_FILES_PER_NAME)) {
    const module = await snapshot.module(file);
    if (module && sets(module, name)) return true;
  }
  return false;
}

// What a change does to a project's packages.
import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { kindOf } from "../../core/file-kind.js";
import { folderOf, isWithin, joinPath, nameOf } from "../../core/paths.js";
import { unixLines } from "../../core/text.js";
import { languageOf } from "../../languages/registry.js";
import { runnerNamed } from "../../runners/registry.js";
import type { Project } from "../../runners/runner.js";
import { sha256 } from "../../system/files.js";
import { cargo } from "./cargo.js";
import type { Ecosystem, InstalledVersions, PackageChange, Pin } from "./ecosystem.js";
import { go } from "./go.js";
import { gradle } from "./gradle.js";
import { maven } from "./maven.js";
import { node } from "./node.js";
import { python } from "./python.js";

export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, go, cargo, maven, gradle];

/** Those of examples, docs and fixtures are not the project's. */
function isOwn({ isPinFile, source }: Ecosystem, path: string): boolean {
  return (
    isPinFile(path) && kindOf(joinPath(folderOf(path).replace(/(^|\/)\.yarn\/patches$/, ""), source)) === "shipped"
  );
}

/** Go checks its own sums. */
export function isReadForPackages(path: string): boolean {
  return nameOf(path) === "go.sum" || ECOSYSTEMS.some((ecosystem) => isOwn(ecosystem, path));
}

interface Trees extends Record<"base" | "candidate" | "checkout", Project> {
  /** Whether the checkout has a file as the candidate does. A lockfile is slow to parse, and seldom differs. */
  isInCheckout: (path: string) => Promise<boolean>;
}

/** For each folder whose packages a check uses, and that differ between the two sides or from the user's checkout. */
export async function packageChanges(
  { base, candidate, checkout, isInCheckout }: Trees,
  touched: readonly string[],
  checks: readonly Check[],
): Promise<PackageChange[]> {
  const changes: PackageChange[] = [];
  for (const ecosystem of ECOSYSTEMS) {
    const theirs = checks.filter(({ runner }) =>
      ecosystem.runner
        ? runnerNamed(runner) === ecosystem.runner
        : [languageOf(ecosystem.source), undefined].includes(runnerNamed(runner).language),
    );
    if (theirs.length === 0) continue;
    const foldersOf = async (paths: readonly string[]): Promise<string[]> =>
      Promise.all(paths.filter((path) => isOwn(ecosystem, path)).map((path) => ecosystem.folderOf(candidate, path)));
    const pinFiles = candidate.files.filter((path) => isOwn(ecosystem, path));
    const isSame = await Promise.all(pinFiles.map(isInCheckout));
    const unlikeCheckout = await foldersOf(pinFiles.filter((_, at) => !isSame[at]));
    for (const folder of unique([...(await foldersOf(touched)), ...unlikeCheckout])) {
      const users = theirs.filter(({ cwd }) => isWithin(folder, cwd) || isWithin(cwd, folder));
      if (users.length === 0) continue;
      const [cwds, commands] = [unique(users.map(({ cwd }) => cwd)), users.map(({ command }) => command)];
      const [before, after] = [await pinsAt(base, ecosystem, folder), await pinsAt(candidate, ecosystem, folder)];
      const differing = [...onlyIn(before, after), ...onlyIn(after, before)];
      const inCheckout = unlikeCheckout.includes(folder) ? await pinsAt(checkout, ecosystem, folder) : after;
      const [names, drifted] = [namesOf(differing), namesOf(onlyIn(onlyIn(after, inCheckout), differing))];
      const isChanged = differing.length > 0;
      if ((isChanged || drifted.size > 0) && [...before, ...after].some(({ name }) => name !== ""))
        changes.push({ ecosystem, folder, cwds, commands, before, after, names, drifted, isChanged });
    }
  }
  return changes;
}

const namesOf = (pins: readonly Pin[]): Set<string> => new Set(pins.flatMap(({ name }) => name || []));

export async function pinFilesAt(project: Project, ecosystem: Ecosystem, folder: string): Promise<[string, string][]> {
  const files: [string, string][] = [];
  for (const path of project.files.filter((file) => isWithin(folder, file) && isOwn(ecosystem, file)))
    if ((await ecosystem.folderOf(project, path)) === folder) files.push([path, unixLines(await project.read(path))]);
  return files;
}

export async function pinsAt(project: Project, ecosystem: Ecosystem, folder: string): Promise<Pin[]> {
  return (await pinFilesAt(project, ecosystem, folder)).flatMap(([file, text]) => {
    try {
      return ecosystem.pinsIn(file, text);
    } catch {
      return [{ name: file, version: null, detail: sha256(text), file }]; // The installer says what is wrong with it.
    }
  });
}

export function onlyIn(ours: readonly Pin[], theirs: readonly Pin[]): Pin[] {
  const keyOf = ({ name, version, detail, source, file }: Pin): string =>
    [name, version, detail, source, file].join("\0");
  const keys = new Set(theirs.map(keyOf));
  return ours.filter((pin) => !keys.has(keyOf(pin)));
}

export function onlyAdds({ before, names }: PackageChange): boolean {
  return !before.some(({ name }) => names.has(name));
}

/** The packages that the base has under no version: those that a manifest names first. */
export function addedPackages({ before, after }: PackageChange): Pin[] {
  const old = new Set(before.map(({ name }) => name));
  const fresh = after.filter(({ name, file }) => name !== "" && name !== file && !old.has(name));
  const names = unique([...fresh.filter(({ group }) => group), ...fresh].map(({ name }) => name));
  return names.flatMap((name) => {
    const own = fresh.filter((pin) => pin.name === name);
    return own.find(({ version }) => version) ?? own.slice(0, 1);
  });
}

/** The addresses that the change downloads from, and that neither the base nor any of `settings` names. */
export function newSources({ before, after }: PackageChange, settings: string): string[] {
  const known = [...before.flatMap(({ source }) => source ?? []), ...(settings.match(/[a-z]+:\/\/[^\s"'<]+/g) ?? [])];
  const isKnown = (source: string): boolean => known.some((one) => one === source || one.startsWith(`${source}/`));
  return unique(after.flatMap(({ source }) => source ?? [])).filter((source) => !isKnown(source));
}

/** The packages that an install must not take from the checkout. */
export function withDrifted(change: PackageChange): PackageChange {
  return { ...change, names: new Set([...change.names, ...change.drifted]) };
}

/** The changed packages that the checkout does not have as the candidate asks, or cannot be seen to. */
export function notInstalled({ before, after, names }: PackageChange, installed: InstalledVersions): string[] {
  return [...names].filter((name) => {
    const [old = [], fresh = []] = [before, after].map((pins) => pins.filter((pin) => pin.name === name));
    const have = installed.get(name) ?? [];
    const wanted = fresh.flatMap(({ version }) => version ?? []);
    if (fresh.length === 0) return have.length > 0;
    // A lockfile also has the packages of other platforms.
    if (have.length === 0) return installed.size === 0 || fresh.some(({ group, file }) => group || file === name);
    return wanted.length > 0 ? have.some((version) => !wanted.includes(version)) : old.length > 0;
  });
}

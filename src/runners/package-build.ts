import { isWithin, joinPath } from "../core/paths.js";
import { escapeRegExp } from "../core/text.js";
import { quote } from "../system/process/shell.js";
import { type Manifest, managerOf, packageFolders, readManifest, someTestMatches } from "./package-scripts.js";
import type { Project } from "./runner.js";
import { expandScripts } from "./script-steps.js";

const FOLDER_FLAG: Readonly<Record<string, string>> = { npm: "--prefix", pnpm: "--dir", yarn: "--cwd", bun: "--cwd" };
const CHOSEN_MEMBER = / (?:--cwd|--prefix|--dir|-C|--workspace|-w|--filter|-F|workspace)[ =](\S+)/g;

interface Package {
  folder: string;
  manifest: Manifest;
}

/**
 * The build that a project's tests depend on: a package's entry point is not committed, and another package or
 * a test imports it. It was not configured, so its exit code is ignored and the tests decide.
 */
export async function detectBuild(project: Project): Promise<string | null> {
  const root = await readManifest(project, "");
  const steps = root?.scripts.test ? expandScripts("npm test", root) : [];
  const buildsItself = steps.some(({ script }) => /build/.test(script ?? ""));
  // Each package's own script is run in place of Turbo's or Nx's task, and so without the builds that it depends on.
  const isFannedOut = steps.some(({ text }) => /--workspaces|\s(-r|--recursive)\b|^(turbo|nx) /.test(text));
  if (buildsItself && !isFannedOut) return null;

  const packages: Package[] = [];
  for (const folder of packageFolders(project)) {
    const manifest = await readManifest(project, folder);
    if (manifest) packages.push({ folder, manifest });
  }
  // A demo that is no part of a workspace, and has no tests, is no reason to build before each run.
  const users = (await hasMembers(project, root)) ? packages : packages.filter(({ manifest }) => manifest.scripts.test);
  const inRootBuild = reachedByBuild(root, packages);
  const needed: Package[] = [];
  for (const own of packages) {
    const { folder, manifest } = own;
    const output = unbuiltOutput(project, folder, manifest);
    if (output === undefined || !(manifest.scripts.build || root?.scripts.build)) continue;
    // Where no script seems to build it, its users probably reach its source through an alias.
    const isUsed = (manifest.scripts.build || inRootBuild.includes(own)) && users.some((other) => uses(other, own));
    const importsOutput = new RegExp(`\\.\\./${escapeRegExp(output)}[/"']`);
    if (isUsed || (await someTestMatches(project, folder, /\.[cm]?[jt]s$/, importsOutput))) needed.push(own);
  }
  if (needed.length === 0) return null;
  const manager = managerOf(project, "");
  // All of it, since a test may reach a member's output in ways that no manifest shows.
  if (root?.scripts.build) return `${manager} run build || true`;
  // Applications and docs are left out, since they take longest. A test may start a program without importing it.
  const programs = users.filter(({ manifest }) => manifest.bin !== undefined);
  return inBuildOrder([...needed, ...programs], packages)
    .filter(({ manifest }) => manifest.scripts.build)
    .map(({ folder }) => `${manager} ${FOLDER_FLAG[manager]}=${quote(folder)} run build || true`)
    .join("\n");
}

/** The packages that the root's build script may build. A step that runs in named members builds those, and what they use or name. */
function reachedByBuild(root: Manifest | null, packages: readonly Package[]): readonly Package[] {
  if (!root?.scripts.build) return [];
  return expandScripts("npm run build", root).flatMap(({ words }) => {
    const choices = Object.hasOwn(FOLDER_FLAG, words[0] ?? "") ? [...words.join(" ").matchAll(CHOSEN_MEMBER)] : [];
    const members = choices.map(([, choice = ""]) =>
      packages.find(({ folder, manifest }) => manifest.name === choice || folder === joinPath("", choice)),
    );
    const isNamed = members.length > 0 && members.every((member) => member !== undefined);
    if (!isNamed) return packages;
    const built = packages.filter((other) => members.some((member) => member === other || scriptsName(member, other)));
    return inBuildOrder(built, packages);
  });
}

/** A member's script may build another package without declaring that it uses it. */
function scriptsName({ folder, manifest }: Package, other: Package): boolean {
  return Object.values(manifest.scripts)
    .flatMap((script) => script.split(/[\s="']/))
    .some(
      (word) => word === other.manifest.name || (other.folder !== "" && isWithin(other.folder, joinPath(folder, word))),
    );
}

/** pnpm keeps its settings in that file too. */
async function hasMembers(project: Project, root: Manifest | null): Promise<boolean> {
  const settings = (await project.read("pnpm-workspace.yaml")) ?? "";
  return root?.workspaces !== undefined || /^packages:/m.test(settings) || project.files.includes("lerna.json");
}

function uses({ manifest }: Package, other: Package): boolean {
  const { dependencies, devDependencies, peerDependencies } = manifest;
  return Object.hasOwn({ ...dependencies, ...devDependencies, ...peerDependencies }, other.manifest.name);
}

/** These packages and all that they use, each after those that it uses. */
function inBuildOrder(wanted: readonly Package[], all: readonly Package[], seen = new Set<Package>()): Package[] {
  return wanted.flatMap((own) => {
    if (seen.has(own)) return [];
    seen.add(own);
    const used = all.filter((other) => uses(own, other));
    return [...inBuildOrder(used, all, seen), own];
  });
}

/** The folder that holds a package's entry point, if nothing in it is committed. */
function unbuiltOutput({ files }: Project, folder: string, { main, exports }: Manifest): string | undefined {
  const entries = [...JSON.stringify([main, exports]).matchAll(/"(?:\.\/)?([\w.-]+)\/[^"]*\.[cm]?js"/g)];
  return entries
    .map(([, output = ""]) => output)
    .find((output) => output !== "." && !files.some((path) => isWithin(joinPath(folder, output), path)));
}

import { isWithin, joinPath } from "../core/paths.js";
import { escapeRegExp } from "../core/text.js";
import { type Manifest, managerOf, packageFolders, readManifest, someTestMatches } from "./package-scripts.js";
import type { Project } from "./runner.js";
import { expandScripts } from "./script-steps.js";

const BUILD_ALL: Readonly<Record<string, string>> = {
  npm: "npm run build --workspaces --if-present",
  bun: "bun run --filter '*' build",
  pnpm: "pnpm --recursive run build",
  yarn: "yarn workspaces foreach --all --topological run build || yarn workspaces run build",
};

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

  const packages: { folder: string; manifest: Manifest }[] = [];
  for (const folder of packageFolders(project)) {
    const manifest = await readManifest(project, folder);
    if (manifest) packages.push({ folder, manifest });
  }
  for (const { folder, manifest } of packages) {
    const output = unbuiltOutput(project, folder, manifest);
    if (output === undefined || !(manifest.scripts.build ?? root?.scripts.build)) continue;
    const isUsed = packages.some(
      (other) => manifest.name in { ...other.manifest.dependencies, ...other.manifest.devDependencies },
    );
    const importsOutput = new RegExp(`\\.\\./${escapeRegExp(output)}[/"']`);
    if (!isUsed && !(await someTestMatches(project, folder, /\.[cm]?[jt]s$/, importsOutput))) continue;
    const manager = managerOf(project, "");
    return `${root?.scripts.build ? `${manager} run build` : BUILD_ALL[manager]} || true`;
  }
  return null;
}

/** The folder that holds a package's entry point, if nothing in it is committed. */
function unbuiltOutput({ files }: Project, folder: string, { main, exports }: Manifest): string | undefined {
  const entries = [...JSON.stringify([main, exports]).matchAll(/"(?:\.\/)?([\w.-]+)\/[^"]*\.[cm]?js"/g)];
  return entries
    .map(([, output = ""]) => output)
    .find((output) => output !== "." && !files.some((path) => isWithin(joinPath(folder, output), path)));
}

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { jsonIn } from "../../core/json.js";
import { ancestry, folderOf, isWithin, joinPath, nameOf } from "../../core/paths.js";
import { SetupError } from "../../core/ports/workspace.js";
import { isWorkspaceRoot, managerOf, readManifest } from "../../runners/package-scripts.js";
import type { Project } from "../../runners/runner.js";
import { namesInFolder, readIfPresent, realPath } from "../../system/files.js";
import { findProgram } from "../../system/process/process.js";
import { quote } from "../../system/process/shell.js";
import { type Ecosystem, type InstalledVersions, type PackageChange, textAt } from "./ecosystem.js";
import { pinsIn } from "./node-pins.js";

const LOCKFILE = /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/;
const OTHER_PIN_FILE = /(^|\/)(package\.json|pnpm-workspace\.yaml|patches\/[^/]+\.patch)$/;
const INSTALL_SCRIPT = /^((pre|post)?(install|prepare)|prepublish)$/;
const isPinFile = (path: string): boolean => LOCKFILE.test(nameOf(path)) || OTHER_PIN_FILE.test(path);

export const node: Ecosystem = {
  source: "index.js",
  isPinFile,
  pinsIn,
  takes: (path) => isPinFile(path) || path.endsWith(".tgz"),
  settings: {
    files: [".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml", "bunfig.toml", ".config/pnpm/rc"],
    variables:
      /^(npm_config_(.*registry|\/\/.*|_auth.*|userconfig|cafile|strict.ssl)|YARN_(NPM_\w+|REGISTRY)|(COREPACK_NPM|BUN_CONFIG)_(REGISTRY|TOKEN))$/i,
  },

  async folderOf(project, path) {
    const own = folderOf(path).replace(/(^|\/)(\.yarn\/)?patches$/, "");
    if (hasLockfile(project, own)) return own;
    for (const folder of ancestry(own)) if (await isWorkspaceRoot(project, folder)) return folder;
    return own;
  },

  async hasOwnScripts(project, folder) {
    const paths = project.files.filter((path) => isWithin(folder, path) && nameOf(path) === "package.json");
    const manifests = await Promise.all(paths.map((path) => readManifest(project, folderOf(path))));
    return manifests.some((manifest) => Object.keys(manifest?.scripts ?? {}).some((name) => INSTALL_SCRIPT.test(name)));
  },

  async install({ project, folder, names, pins, scratch, download, checkOutSources, build }) {
    const { fetch, scripts } = await stepsFor(project, folder);
    const env = {
      npm_config_cache: join(scratch, "npm"),
      npm_config_store_dir: join(scratch, "pnpm"),
      YARN_CACHE_FOLDER: join(scratch, "yarn"),
      BUN_INSTALL_CACHE_DIR: join(scratch, "bun"),
    };
    const own = scripts.startsWith("yarn rebuild") ? { YARN_ENABLE_GLOBAL_CACHE: "false" } : env;
    await download(fetch, { env: own });
    await checkOutSources();
    // With these headers, an addon compiles where it cannot download a build.
    const prefix = dirname(dirname(process.execPath));
    const more = { env: { ...own, ...(existsSync(join(prefix, "include/node")) && { npm_config_nodedir: prefix }) } };
    try {
      await build(scripts, more);
      return {};
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      // Some tool that no test uses may want the network. The packages that the change is about must still be built.
      const changed = [...names].filter((name) => pins.some((pin) => pin.name === name && pin.file !== name));
      const rebuild = /^\w+ rebuild/.exec(scripts)?.[0] ?? "npm rebuild";
      if (changed.length > 0) await build(`${rebuild} -- ${changed.map(quote).join(" ")}`, more);
      return { scriptFailure: { message: error.message, log: error.log } };
    }
  },

  checkout: {
    versions: async (root, change) => versionsIn(root, change),
    replaced: /^(node_modules|\.yarn|\.pnp\..*)$/,
    commands(project, { folder }) {
      const user = `${managerOf(project, folder)} install`;
      return { user, setup: user === "npm install" && hasLockfile(project, folder) ? "npm ci" : user };
    },
  },
};

function hasLockfile({ files }: Project, folder: string): boolean {
  return files.some((path) => folderOf(path) === folder && LOCKFILE.test(nameOf(path)));
}

/** How a folder's package manager gets the packages and runs nothing; and how it then runs their install scripts. */
async function stepsFor(project: Project, folder: string): Promise<{ fetch: string; scripts: string }> {
  const isLocked = hasLockfile(project, folder);
  const frozen = isLocked ? " --frozen-lockfile" : "";
  switch (managerOf(project, folder)) {
    case "pnpm": {
      const hooks = project.files.includes(joinPath(folder, ".pnpmfile.cjs")) ? "" : " --ignore-pnpmfile";
      return { fetch: `pnpm install${frozen} --ignore-scripts${hooks}`, scripts: "pnpm rebuild --recursive --pending" };
    }
    case "yarn":
      return (await project.read(joinPath(folder, "yarn.lock")))?.includes("__metadata:")
        ? { fetch: "yarn install --immutable --mode=skip-build", scripts: "yarn rebuild" }
        : { fetch: `yarn install${frozen} --ignore-scripts`, scripts: `yarn install${frozen} --offline --force` };
    case "bun":
      return { fetch: `bun install${frozen} --ignore-scripts`, scripts: `rm -rf node_modules; bun install${frozen}` };
    default: {
      // npm 10 runs the `prepare` script of a workspace or a linked folder in spite of --ignore-scripts.
      const noScripts = `--ignore-scripts --script-shell ${quote(findProgram("true", "/usr/bin:/bin") ?? "/bin/true")}`;
      return {
        fetch: `npm ${isLocked ? "ci" : "install --no-package-lock"} ${noScripts} --no-audit --no-fund`,
        scripts: "npm rebuild",
      };
    }
  }
}

/** Of the changed names, at any depth. */
function versionsIn(root: string, { after, before, names }: PackageChange): InstalledVersions {
  const versions = new Map<string, string[]>();
  const places = new Set([...before, ...after].map(({ file }) => join(root, folderOf(file), "node_modules")));
  // The loop also visits what it adds.
  for (const place of places) {
    const packages = namesInFolder(place).flatMap((name) =>
      /^(@|\.pnpm$|\.bun$)/.test(name) ? namesInFolder(join(place, name)).map((inner) => `${name}/${inner}`) : name,
    );
    for (const name of packages) {
      const nested = join(place, name, "node_modules");
      if (existsSync(nested)) places.add(realPath(nested));
      const version =
        names.has(name) && textAt(jsonIn(readIfPresent(join(place, name, "package.json")) ?? ""), "version");
      if (version) versions.set(name, [...(versions.get(name) ?? []), version]);
    }
  }
  return versions;
}

// One image holds the base, uploaded once. Each other commit branches from it with only what differs.
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { touchedPaths } from "../../core/change.js";
import { declaresDependencies } from "../../core/file-kind.js";
import { memoised } from "../../core/memoised.js";
import { isWithin } from "../../core/paths.js";
import { OutageError, SetupError } from "../../core/ports/workspace.js";
import { namesInFolder, readIfPresent, realPath, remove, sha256 } from "../../system/files.js";
import { HELPERS } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";
import type { Dependency } from "../dependencies.js";
import { stampOf } from "../install-stamp.js";
import type { PoolOptions } from "../pool.js";
import type { Stage } from "../stage.js";
import type { Contree } from "./client.js";
import { type FileSet, upload } from "./uploads.js";

export interface ImageContext extends Pick<PoolOptions, "objectStore" | "repository" | "contract" | "signal"> {
  contree: Contree;
  /** `docker://HOST/NAME:TAG`, `tag:NAME` or an image's id. */
  system: string;
  env: Readonly<Record<string, string>>;
  dependencies(): Promise<Dependency[]>;
  /** Lends a checkout of a commit on this machine, and a folder for the archives. */
  staged<T>(commit: string, work: (stage: Stage, slot: string) => Promise<T>): Promise<T>;
}

const TIMEOUT_MS = 30 * 60_000;
const INSTALLED = /(^|\/)(node_modules|\.venv)\//;

/** Resolves to the image of a commit. */
export function imagesFor(context: ImageContext): (commit: string) => Promise<string> {
  const { contree, objectStore, repository, contract, signal } = context;
  const { base, environment } = contract;

  async function layer(
    image: string,
    fileSets: readonly FileSet[],
    slot: string,
    isOld: boolean,
    setup: string | null,
  ): Promise<string> {
    const { files, script } = await upload(contree, slot, fileSets, isOld, signal);
    const install = setup === null ? "" : `cd ${quote(objectStore.checkout.root)}\n${setup}`;
    const job = {
      image,
      files,
      script: `exec 2>&1\nset -e\n${script}\n${install}`,
      env: context.env,
      network: setup !== null,
    };
    const ran = await contree.run({ ...job, timeoutMs: TIMEOUT_MS, signal });
    signal?.throwIfAborted();
    if (ran.code === 0 && ran.image !== null) return ran.image;
    if (setup !== null) throw new SetupError(`\`setup\` failed in ConTree`, ran.stdout.toString());
    throw new OutageError(
      `the files could not be unpacked in ConTree: ${ran.stdout.toString().slice(-300)}`,
      "The image needs sh, tar and find.",
    );
  }

  const baseImage = memoised(async (): Promise<string> => {
    const dependencies = await context.dependencies();
    const stamps = stampOf(
      dependencies.map(({ source, path }) => ({ path: join(source, path) })),
      objectStore.checkout.root,
    );
    const identity = [
      context.system,
      objectStore.checkout.root,
      base,
      environment.setup,
      context.env,
      dependencies,
      stamps,
      HELPERS,
      textsBelow(HELPERS),
    ];
    const tag = `cbc/base:${sha256(JSON.stringify(identity)).slice(0, 32)}`;
    const known = await contree.imageTagged(tag, signal);
    if (known) return known;

    const system = await systemImage(context);
    const image = await context.staged(base, async ({ hostRoot, root }, slot) => {
      await giveObjects(context, hostRoot, base);
      const installed = dependencies.filter(({ isFolder }) => isFolder);
      const fileSets = [
        { from: dirname(HELPERS), into: dirname(HELPERS), paths: [basename(HELPERS)] },
        { from: hostRoot, into: root, paths: ["."] },
        ...installed.map(({ source, path }) => ({
          from: realPath(join(source, path)),
          into: join(root, path),
          paths: ["."],
        })),
      ];
      return layer(system, fileSets, slot, true, environment.setup);
    });
    await contree.tag(image, tag);
    return image;
  });

  return memoised(async (commit: string): Promise<string> => {
    const image = await baseImage();
    if (commit === base) return image;
    const folders = (await context.dependencies()).filter(({ isFolder }) => isFolder);
    // Installed packages win over anything that a candidate commits in their place.
    const isInstalled = (path: string): boolean =>
      folders.some((folder) => isWithin(folder.path, path)) || (environment.setup !== null && INSTALLED.test(path));
    const changed = touchedPaths(await repository.changes(base, commit)).filter((path) => !isInstalled(path));
    return context.staged(commit, async ({ hostRoot, root }, slot) => {
      const paths = [...changed, ".git/HEAD", ".git/index", ...(await giveObjects(context, hostRoot, commit))];
      return layer(
        image,
        [{ from: hostRoot, into: root, paths }],
        slot,
        false,
        changed.some(declaresDependencies) ? environment.setup : null,
      );
    });
  });
}

async function systemImage({ contree, system, signal }: ImageContext): Promise<string> {
  if (!system.startsWith("docker://")) return system;
  const tag = `cbc/system:${sha256(system).slice(0, 32)}`;
  return (await contree.imageTagged(tag, signal)) ?? contree.importImage(system, tag, signal);
}

/** Gives a checkout the objects that it only borrowed, with no history before the base. Resolves to the new files. */
async function giveObjects(
  { objectStore: { git }, contract: { base } }: ImageContext,
  hostRoot: string,
  commit: string,
): Promise<string[]> {
  const [gitDir, packs] = [join(hostRoot, ".git"), ".git/objects/pack"];
  remove(join(gitDir, "objects/info/alternates"));
  mkdirSync(join(hostRoot, packs), { recursive: true });
  writeFileSync(join(gitDir, "shallow"), `${base}\n`);
  const objects = await git.bytes(
    "rev-list",
    "--objects",
    ...(commit === base ? ["--max-count=1", base] : [commit, `^${base}`]),
  );
  await git.with({ stdin: objects }).text("pack-objects", "-q", "--threads=1", join(hostRoot, packs, "pack"));
  return namesInFolder(join(hostRoot, packs)).map((name) => `${packs}/${name}`);
}

function textsBelow(path: string): unknown {
  const names = namesInFolder(path).filter((name) => name !== "__pycache__");
  return readIfPresent(path) ?? names.map((name) => [name, textsBelow(join(path, name))]);
}

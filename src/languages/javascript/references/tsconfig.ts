// Libraries that follow `extends` read the disk, and these files are in a commit.

import JSON5 from "json5";
import { z } from "zod";
import { folderOf, isWithin, joinPath } from "../../../core/paths.js";
import type { Sources } from "../../references/reader.js";
import { UnreadableSourceError } from "../../syntax/tree.js";
import type { Package } from "./packages.js";

const NAMES = ["tsconfig.base.json", "tsconfig.app.json", "tsconfig.json", "jsconfig.json"];
const Config = z.object({
  extends: z.union([z.string(), z.array(z.string())]).nullish(),
  compilerOptions: z
    .object({ baseUrl: z.string().nullish(), paths: z.record(z.string(), z.array(z.string())).nullish() })
    .nullish(),
});

/** Each folder is from the repository's root, since a setting is relative to the file that makes it. */
interface Options {
  baseUrl?: string;
  paths?: { folder: string; targets: Record<string, string[]> };
}

/** The `paths` and `baseUrl` of the TypeScript settings in a folder, relative to the repository's root. */
export async function aliasesOf(
  sources: Sources,
  folder: string,
  packages: () => Promise<Package[]>,
): Promise<Map<string, string[]>> {
  const seen = new Set<string>();
  async function optionsOf(path: string): Promise<Options> {
    // A base that is installed, and not committed, cannot point at the repository's own files.
    if (!sources.files.has(path) || seen.has(path)) return {};
    seen.add(path);
    const { extends: bases, compilerOptions } = configIn(path, (await sources.read(path)) ?? "");
    const options: Options = {};
    for (const base of [bases ?? []].flat()) {
      const home = (await packages()).find(({ name }) => name !== "" && isWithin(name, base));
      const stem = home ? joinPath(home.folder, base.slice(home.name.length)) : joinPath(folderOf(path), base);
      const file = [stem, `${stem}.json`, joinPath(stem, "tsconfig.json")].find((one) => sources.files.has(one));
      if (file) Object.assign(options, await optionsOf(file));
    }
    const { baseUrl, paths } = compilerOptions ?? {};
    if (typeof baseUrl === "string") options.baseUrl = joinPath(folderOf(path), baseUrl);
    if (paths) options.paths = { folder: folderOf(path), targets: paths };
    return options;
  }

  const aliases = new Map<string, string[]>();
  for (const name of NAMES) {
    seen.clear();
    const { baseUrl, paths } = await optionsOf(joinPath(folder, name));
    for (const [pattern, targets] of Object.entries(paths?.targets ?? {}))
      aliases.set(
        pattern,
        targets.map((target) => joinPath(baseUrl ?? paths?.folder ?? "", target)),
      );
    if (baseUrl !== undefined && !aliases.has("*")) aliases.set("*", [joinPath(baseUrl, "*")]);
  }
  return aliases;
}

function configIn(path: string, text: string): z.infer<typeof Config> {
  try {
    // TypeScript accepts a file with nothing but comments, so the value is read as a list of one or none.
    return Config.parse(JSON5.parse<unknown[]>(`[${text}\n]`)[0] ?? {});
  } catch {
    throw new UnreadableSourceError(path, "is not valid", "Fix it: `tsc --showConfig` says what is wrong.");
  }
}

import { lstatSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isSource, kindOf } from "../core/file-kind.js";
import { emptyFolder, readUntrusted } from "../system/files.js";
import { quote } from "../system/process/shell.js";
import { javascriptRunner, withPreload } from "./javascript.js";
import { starts } from "./launchers.js";
import type { Runner, RunRequest } from "./runner.js";

export const jest: Runner = javascriptRunner({
  name: "jest",
  recognises: (words) =>
    starts(/^jest(\.js)?$/, words) ||
    (starts(/^(react-scripts|craco|react-app-rewired)$/, words) && words.includes("test")),
  ordersFiles: true,
  testImports: [],
  coverage: {
    step: (text, folder) =>
      `${text.replace(/ --(no-)?coverage(?= |$)/g, "")} --coverage --coverageReporters=json --coverageDirectory=${quote(folder)}`,
  },
  async prepare(request) {
    const session = await withPreload(request);
    return { ...session, env: { ...session.env, CBC_JEST_CACHE: transformCache(request) } };
  },
});

/**
 * Jest keeps each transformed file by its own text, though the result may depend on others: settings, a plugin of the
 * project's, data that a macro inlines, or a constant that TypeScript does. The cache is emptied once any of those changes.
 */
function transformCache({ workspace, project }: RunRequest): string {
  const folder = join(workspace.cache, "jest");
  const startedMs = changedAtMs(join(folder, "started"));
  // helpers/node/jest-reporter.cjs lists what Jest itself has loaded.
  const plugins = new Set(readUntrusted(join(folder, "plugins")).split("\n"));
  const affectsOthers = (path: string): boolean =>
    isSource(path)
      ? !["shipped", "test"].includes(kindOf(path)) ||
        plugins.has(join(workspace.root, path)) ||
        /\bconst\s+enum\b/.test(readUntrusted(join(workspace.hostRoot, path)))
      : kindOf(path) !== "docs" && !path.endsWith(".snap");
  const isNew = (path: string): boolean => changedAtMs(join(workspace.hostRoot, path)) >= startedMs;
  if (startedMs === 0 || project.files.some((path) => isNew(path) && affectsOthers(path)))
    writeFileSync(join(emptyFolder(folder), "started"), "");
  return folder;
}

function changedAtMs(file: string): number {
  return lstatSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0;
}

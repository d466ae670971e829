import type { Check } from "../core/contract.js";
import { ancestry, joinPath } from "../core/paths.js";
import { quote } from "../system/process/shell.js";
import { runnerNamed } from "./registry.js";
import type { Project } from "./runner.js";

/** What a user types at the project's root to get a check's packages. `declared` is one that is missing. */
export function installCommandFor({ files }: Project, { runner, cwd }: Check, declared?: string): string | undefined {
  const { installs = {}, installOne } = runnerNamed(runner);
  const [nearest] = ancestry(cwd).flatMap((folder) =>
    Object.entries(installs).flatMap(([file, command]) =>
      files.includes(joinPath(folder, file)) ? [`${folder && `cd ${quote(folder)} && `}${command}`] : [],
    ),
  );
  return nearest ?? (declared && installOne && `${installOne} ${quote(declared)}`);
}

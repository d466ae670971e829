import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { UsageError } from "../core/errors.js";
import { CONTROLLERS } from "../core/options.js";
import { stemOf } from "../core/paths.js";
import { isFolder } from "../system/files.js";
import { parseFile } from "./document.js";
import { anyPath, choice, count, filled, flag, namesOf, numeric } from "./fields.js";
import { readText } from "./text-file.js";

/** Like a task, an arm picks among the operator's agents, and names no command. */
const Arm = z.strictObject({
  mode: choice(["baseline", "treatment"]).optional(),
  agent: filled.optional(),
  model: filled.optional(),
  challenger: filled.optional(),
  controller: choice(CONTROLLERS).optional(),
  candidates: count.optional(),
  first_verified: flag.optional(),
  retry_budget: count.optional(),
});
export type Arm = z.infer<typeof Arm>;

export const ExperimentSuite = z.strictObject({
  name: filled.optional(),
  tasks: namesOf(anyPath).refine((tasks) => tasks.length > 0, {
    error: "there are none",
    params: { hint: "List task files, or folders that hold a task.yaml." },
  }),
  arms: z
    .record(z.string(), Arm.prefault({}))
    .refine((arms) => Object.keys(arms).length >= 2, {
      error: "a comparison needs two or more",
      params: { hint: "Add one, or leave `arms` out to compare baseline with treatment." },
    })
    .default({ baseline: { mode: "baseline" }, treatment: { mode: "treatment" } }),
  sample: count.optional(),
  seed: numeric(z.int()).default(0),
  repetitions: count.default(1),
});

/** `tasks` maps each as the suite writes it to its file. */
export type ExperimentSuite = Omit<z.infer<typeof ExperimentSuite>, "name" | "tasks"> & {
  name: string;
  tasks: Map<string, string>;
};

export function readSuiteFile(file: string): ExperimentSuite {
  const suite = parseFile(readText(file, "suite file"), file, ExperimentSuite);
  const fileOf = (task: string): string => {
    const path = resolve(dirname(file), task);
    return isFolder(path) ? join(path, "task.yaml") : path;
  };
  const files = new Set<string>();
  const repeated = suite.tasks.find((task) => files.size === files.add(fileOf(task)).size);
  if (repeated !== undefined)
    throw new UsageError(
      `${file}: the task ${repeated} is listed twice`,
      "List it once; `repetitions` runs every task again.",
    );
  const tasks = new Map(suite.tasks.map((task) => [task, fileOf(task)]));
  return { ...suite, name: suite.name ?? stemOf(basename(file)), tasks };
}

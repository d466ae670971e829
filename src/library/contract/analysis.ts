import type { OperatorConfig } from "../../config/operator-config.js";
import type { FoundConfig, ProjectConfig } from "../../config/project-config.js";
import type { Task } from "../../config/task-file.js";
import { ANALYSES, type Analysis, type AnalysisName } from "../../core/analysis.js";
import { timeoutSecondsFrom } from "./budget.js";

export interface AnalysisSources {
  task: Task;
  folder: string;
  /** From --coverage and --mutation. */
  flags: { coverage?: boolean; mutation?: boolean };
  operator: OperatorConfig;
  repository: FoundConfig | null;
}

const DEFAULT_MUTATION_SECONDS = 120;

/** What is analysed, and which checks must pass. Of two thresholds, the stricter holds. */
export function analysisFrom({ task, folder, flags, operator, repository }: AnalysisSources): {
  analysis: Analysis;
  required: string[];
} {
  const configs = [operator, ...(repository ? [repository.config] : [])];
  const strictest = (
    pick: (...values: number[]) => number,
    key: keyof Analysis & keyof ProjectConfig["policy"],
  ): number | null => {
    const values = configs.flatMap(({ policy }) => policy[key] ?? []);
    return values.length > 0 ? pick(...values) : null;
  };
  const thresholds = {
    min_changed_coverage: strictest(Math.max, "min_changed_coverage"),
    min_mutation_score: strictest(Math.max, "min_mutation_score"),
    max_suppressions: strictest(Math.min, "max_suppressions"),
  };
  const wish = (name: AnalysisName): boolean | undefined =>
    name === "lint" ? undefined : task.verification[`${name}_enabled`];
  const taskCommand = (name: AnalysisName): string | undefined =>
    name === "lint" || wish(name) ? task.verification[`${name}_command`] : undefined;
  const required = [
    ...configs.flatMap(({ policy }) => policy.required_checks),
    ...ANALYSES.filter((name) => taskCommand(name) !== undefined),
    ...(thresholds.min_changed_coverage === null ? [] : ["coverage"]),
    ...(thresholds.min_mutation_score === null ? [] : ["mutation"]),
  ];

  const setting = (name: AnalysisName, byDefault: boolean): Analysis["lint"] => {
    const configured = operator[name] ?? repository?.config[name];
    const isAsked = wish(name) === true || [...required, ...task.required_checks].includes(name);
    const command = taskCommand(name) ?? (typeof configured === "string" ? configured : null);
    const isRepositorys = taskCommand(name) === undefined && operator[name] === undefined;
    return {
      enabled: isAsked || (configured ?? byDefault) !== false,
      command,
      cwd: (isRepositorys ? repository?.folder : undefined) ?? folder,
    };
  };
  const asked = (name: "coverage" | "mutation"): Analysis["lint"] => ({
    ...setting(name, false),
    ...(flags[name] ? { enabled: true } : {}),
  });
  return {
    required,
    analysis: {
      lint: setting("lint", true),
      typecheck: setting("typecheck", true),
      coverage: asked("coverage"),
      mutation: asked("mutation"),
      env: { ...repository?.config.env, ...operator.env },
      timeout_seconds: timeoutSecondsFrom({ task, operator, repository }),
      mutation_seconds: operator.mutation_seconds ?? repository?.config.mutation_seconds ?? DEFAULT_MUTATION_SECONDS,
      ...thresholds,
      ...(operator.untested_change === "review" && { untested_change: "review" as const }),
    },
  };
}

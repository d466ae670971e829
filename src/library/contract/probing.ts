import type { PropertyEntry } from "../../config/probing-config.js";
import { unique } from "../../core/collections.js";
import { joinPath } from "../../core/paths.js";
import type { Probing, Property } from "../../core/probing.js";
import type { AnalysisSources } from "./analysis.js";

/** What is called with generated inputs, and the checks that must then pass. */
export function probingFrom(
  { task, folder, operator, repository }: Omit<AnalysisSources, "flags">,
  flags: { behaviour?: boolean },
): { probing: Probing; required: string[] } {
  const properties = [
    ...(task.hypothesis ? [propertyFrom(task.hypothesis, "hypothesis", folder)] : []),
    ...operator.properties.map((entry) => propertyFrom(entry, "properties", folder)),
    ...(repository?.config.properties ?? []).map((entry) =>
      propertyFrom(entry, "properties", repository?.folder ?? ""),
    ),
  ];
  const { crosshair_enabled } = task.verification;
  const crosshair =
    crosshair_enabled || (operator.crosshair ?? repository?.config.crosshair ?? crosshair_enabled ?? null);
  return {
    probing: {
      behaviour: flags.behaviour ?? operator.behaviour ?? repository?.config.behaviour ?? false,
      properties,
      crosshair,
    },
    required: [...unique(properties.map(({ check }) => check)), ...(crosshair ? ["crosshair"] : [])],
  };
}

function propertyFrom(entry: PropertyEntry, check: string, folder: string): Property {
  return {
    check,
    path: joinPath(folder, entry.path),
    function: entry.function,
    cases: entry.cases,
    strategy: entry.generated_case_strategy ?? null,
    limit: entry.generated_case_limit ?? null,
    artifact_name: entry.artifact_name ?? null,
    regression_test_path: entry.regression_test_path ? joinPath(folder, entry.regression_test_path) : null,
  };
}

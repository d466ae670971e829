import { listed } from "../../../core/text.js";
import { finding } from "../../../core/verdict/finding.js";
import type { Evidence } from "../../../core/verdict/verdict.js";

/** The changed shipped files, by what breaking them showed. */
export interface Exercise {
  loaded: readonly string[];
  unloaded: readonly string[];
  /** There were too many to try, or their run did not finish. */
  untried: readonly string[];
  /** Changed files that are not shipped code: data, configuration, examples. */
  others: readonly string[];
}

export function exerciseEvidence({ loaded, unloaded, untried, others }: Exercise): Evidence {
  const gaps = [
    ...(unloaded.length > 0 ? [`${listed(unloaded, 10)}: no check loads it.`] : []),
    ...(others.length > 0 ? [`Whether any check depends on ${listed(others, 10)}.`] : []),
  ];
  const suspects = [...unloaded, ...untried];
  if (suspects.length === 0) return { not_checked: gaps };
  const message =
    unloaded.length > 0
      ? `The checks still pass with ${listed(unloaded)} broken on purpose, so they do not run that code.`
      : `No check was shown to load ${listed(untried)}.`;
  const more =
    loaded.length > 0
      ? ({ effect: "risk_medium" } as const)
      : {
          hint: "Add a test that imports and calls it. If there is one, see that the checks run this tree and not an installed copy.",
        };
  return { findings: [finding("not-exercised", message, { path: suspects[0], ...more })], not_checked: gaps };
}

import { listed } from "../core/text.js";
import { namesOfLanguagesWith } from "../languages/registry.js";

const GAPS = {
  behaviour: (files, languages) => `The behaviour of ${files}: the behaviour diff calls only ${languages}.`,
  mutants: (files, languages) => `Mutants of ${files}: only ${languages} are mutated.`,
  references: (files, languages) => `References to what was removed from ${files}: only ${languages} are searched.`,
  suppressions: (files, languages) => `Whether ${files} silences a linter: only ${languages} are searched.`,
  watcher: (files, languages) => `Which changed statements of ${files} run: only ${languages} are watched.`,
} satisfies Record<string, (files: string, languages: string) => string>;

/** What a check may ask of a language. */
export type Capability = keyof typeof GAPS;

/** What goes under "not checked" for files whose language lacks a capability. */
export function capabilityGap(capability: Capability, paths: readonly string[]): string[] {
  return paths.length > 0 ? [GAPS[capability](listed(paths), namesOfLanguagesWith(capability))] : [];
}

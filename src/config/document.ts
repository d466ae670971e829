import { type Document, isMap, isScalar, type Pair } from "yaml";
import type { z } from "zod";
import type { Layer } from "./layers.js";
import { explain, keysIn, mostSpecific } from "./schema-faults.js";
import { readYaml, refuseRepeatedKey, startOf, type Yaml } from "./yaml.js";

/** Parses YAML, or JSON, against a schema. A fault is reported with its line. */
export function parseFile<T>(...args: Parameters<typeof parseLayer<T>>): T {
  return parseLayer(...args).value;
}

export function parseLayer<T>(
  text: string,
  file: string,
  schema: z.ZodType<T>,
  advise = (hint: string, _path: readonly PropertyKey[]): string => hint,
): Layer<T> {
  const yaml = readYaml(text, file);
  for (;;) {
    const written = yaml.value() ?? {};
    const parsed = schema.safeParse(written, { reportInput: true });
    if (parsed.success) return { value: parsed.data, written };
    const issues = parsed.error.issues.flatMap(mostSpecific);
    if (respellKeys(yaml, issues, schema)) continue;
    // A misspelt key is the cause of the missing one.
    const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
    const { path, problem, hint } = explain(issue, schema);
    throw yaml.fault(offsetOf(yaml.document, path), problem, advise(hint, path));
  }
}

/** `Retry-Budget` and `retryBudget` can only mean `retry_budget`. Gives whether there was any such key. */
function respellKeys(yaml: Yaml, issues: readonly z.core.$ZodIssue[], schema: z.ZodType): boolean {
  const letters = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");
  const known = new Map(keysIn(schema).map((key) => [letters(key), key]));
  let wasAny = false;
  for (const issue of issues) {
    if (issue.code !== "unrecognized_keys") continue;
    const pairs = pairsIn(nodeAt(yaml.document, issue.path));
    const unknown = new Set(issue.keys);
    for (const { key } of pairs) {
      if (!isScalar(key) || !unknown.has(String(key.value))) continue;
      const meant = known.get(letters(String(key.value))) ?? key.value;
      wasAny ||= meant !== key.value;
      key.value = meant;
    }
    refuseRepeatedKey(yaml, pairs);
  }
  return wasAny;
}

function pairsIn(node: unknown): Pair[] {
  return isMap(node) ? node.items : [];
}

/** A lone item stands for a list of one, so a schema's path may have a 0 that the file lacks. */
function nodeAt(document: Document, path: readonly PropertyKey[]): unknown {
  const written: PropertyKey[] = [];
  for (const step of path) if (step !== 0 || !isMap(document.getIn(written, true))) written.push(step);
  return document.getIn(written, true);
}

/** Where the key at the end of this path is written, or else the nearest thing above it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const above = path.slice(0, -1);
  const pair = pairsIn(nodeAt(document, above)).find(({ key }) => String(key) === path.at(-1));
  return startOf(pair?.key ?? nodeAt(document, path)) || offsetOf(document, above);
}

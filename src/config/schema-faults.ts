// What a schema has against a file, in words for whoever wrote the file.
import { z } from "zod";
import { firstLine } from "../core/text.js";
import { nearest } from "./nearest.js";

/** Of the forms that a value may take, the one that it came closest to. */
export function mostSpecific(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== "invalid_union") return [issue];
  const distance = (issues: z.core.$ZodIssue[]): number =>
    issues.some(({ code, path }) => code === "invalid_type" && path.length === 0)
      ? Number.MAX_SAFE_INTEGER
      : issues.length;
  const closest = issue.errors.toSorted((a, b) => distance(a) - distance(b))[0] ?? [];
  return closest.length === 0
    ? [issue]
    : closest.flatMap((inner) => mostSpecific({ ...inner, path: [...issue.path, ...inner.path] }));
}

export function explain(
  issue: z.core.$ZodIssue,
  schema: z.ZodType,
): { path: PropertyKey[]; problem: string; hint: string } {
  const { path } = issue;
  const name = z.core.toDotPath(path) || "the file";
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    return {
      path: [...path, key],
      problem: `unknown key "${firstLine(key, 100)}"`,
      hint: `The nearest known key is "${nearest(key, keysIn(schema))}".`,
    };
  }
  if (issue.code === "invalid_value") {
    return {
      path,
      problem: `${name} cannot be ${firstLine(String(JSON.stringify(issue.input)), 100)}`,
      hint: `Use one of: ${issue.values.join(", ")}.`,
    };
  }
  if (issue.code === "custom")
    return { path, problem: `${name}: ${issue.message}`, hint: String(issue.params?.hint ?? "Correct that value.") };
  if (issue.code === "too_big" && issue.origin === "array")
    return { path, problem: `${name} has more than ${issue.maximum} items`, hint: "Put several in one script." };
  if (issue.input === undefined) return { path, problem: `${name} is missing`, hint: "Add it." };
  return {
    path,
    problem: `${name}: ${issue.message.replace(/^Invalid input: /, "")}`,
    hint: "Correct that value; docs/ describes every key.",
  };
}

export function keysIn(schema: z.ZodType): string[] {
  const keys: string[] = [];
  z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override: ({ jsonSchema }) => void keys.push(...Object.keys(jsonSchema.properties ?? {})),
  });
  return keys;
}

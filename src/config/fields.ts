// Values as people write them: a lone string for a list, a quoted number, yes for true, backslashes in a path.
import { z } from "zod";
import { joinPath, leavesRoot } from "../core/paths.js";

/** For the published JSON Schemas: what else may stand where a schema is. An `item` stands for a list of one. */
export const shorthands = z.registry<{ form: "item" | "string" | "object" }>();

export const text: z.ZodType<string> = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string(),
);

export const filled: z.ZodType<string> = text.refine((value) => value.trim() !== "", {
  error: "it is empty",
  params: { hint: "Give it a value." },
});

const BOOLEANS: Readonly<Record<string, boolean>> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};
export const flag: z.ZodType<boolean> = z.preprocess(
  (value) => (typeof value === "string" ? (BOOLEANS[value.trim().toLowerCase()] ?? value) : value),
  z.boolean(),
);

const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$|^0x[\da-f]+$|^0o[0-7]+$/i;

export function numeric(schema: z.ZodType<number>): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === "string" && NUMBER.test(value.trim()) ? Number(value) : value),
    schema,
  );
}

export const positive: z.ZodType<number> = numeric(z.number().positive());
export const amount: z.ZodType<number> = numeric(z.number().min(0));
export const count: z.ZodType<number> = numeric(z.int().min(1));

export function choice<const T extends readonly [string, ...string[]]>(values: T): z.ZodType<T[number]> {
  return z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(values));
}

export function listOf<T>(item: z.ZodType<T>, max?: number): z.ZodDefault<z.ZodType<T[]>> {
  const list: z.ZodType<T[]> = z.preprocess(
    (value) => (Array.isArray(value) ? value : [value]),
    max ? z.array(item).max(max) : z.array(item),
  );
  shorthands.add(list, { form: "item" });
  return list.default([]);
}

/** A list of names or paths. One text with commas in it may be meant as one, or as several. */
export function namesOf<T>(item: z.ZodType<T>): z.ZodDefault<z.ZodType<T[]>> {
  const list: z.ZodType<T[]> = z.preprocess((value, context) => {
    if (typeof value === "string" && /[,;]/.test(value.replace(/\{[^{}]*\}|\[[^[\]]*\]/g, ""))) {
      const hint = `Write a list, as in [a, b]. If it is one name, write [${JSON.stringify(value)}].`;
      context.addIssue({ code: "custom", message: "this may be one name or several", params: { hint } });
    }
    return Array.isArray(value) ? value : [value];
  }, z.array(item));
  shorthands.add(list, { form: "item" });
  return list.default([]);
}

const MAX_PATH_CHARS = 4096;

/** A path anywhere, relative to the file that holds it. */
export const anyPath: z.ZodType<string> = filled
  .refine((path) => path.length <= MAX_PATH_CHARS, {
    error: `the path has more than ${MAX_PATH_CHARS} characters`,
    params: { hint: "Write each path as an item of its own." },
  })
  .transform((path) => path.trim().replaceAll("\\", "/"))
  .refine((path) => !/\p{Cc}|[\u2028\u2029]/u.test(path), {
    error: 'the path holds a line break or the like, as "\\n" or "\\t" in double quotes does',
    params: { hint: "Write / between its folders, and each path as an item of its own." },
  });

/** A path or glob inside the workspace. */
export const innerPath: z.ZodType<string> = anyPath
  .refine((path) => !leavesRoot(path), {
    error: "the path leaves the workspace",
    params: { hint: 'Use a relative path with no ".." in it.' },
  })
  .transform((path) => joinPath(path));

export const webAddress: z.ZodType<string> = filled.refine((url) => /^https?:\/\//.test(url) && URL.canParse(url), {
  error: "it is not a web address",
  params: { hint: "Write it in full, starting with https://." },
});

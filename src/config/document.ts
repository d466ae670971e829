import { readFileSync, statSync } from "node:fs";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Scalar } from "yaml";
import { z } from "zod";
import { messageOf, UsageError } from "../core/errors.js";
import { firstLine } from "../core/text.js";
import { isFile } from "../system/files.js";
import { nearest } from "./nearest.js";

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const PROSE_KEYS = ["title", "prompt", "doubt_points", "review_checks"];

/** Reads a text file that a person saved, as UTF-8 or, if its byte-order mark says so, UTF-16. */
export function readText(file: string, what: string): string {
  if (!isFile(file)) throw new UsageError(`the ${what} ${file} does not exist, or is not a file`, "Check the path.");
  if (statSync(file).size > MAX_FILE_BYTES)
    throw new UsageError(`the ${what} ${file} is larger than 16 MiB`, "Check that it is the file you meant.");
  try {
    const bytes = readFileSync(file);
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    throw new UsageError(
      `the ${what} ${file} cannot be read: ${messageOf(error)}`,
      "Make it readable, and save it as UTF-8.",
    );
  }
}

/** Parses YAML, or JSON, against a schema. A fault is reported with its line. */
export function parseFile<T>(text: string, file: string, schema: z.ZodType<T>): T {
  const lines = new LineCounter();
  // YAML counts a lone carriage return as the end of a line too; our parser does not.
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
    lineCounter: lines,
    prettyErrors: false,
    merge: true,
  });
  const at = (offset: number): string => `${file}:${lines.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) {
    throw new UsageError(
      `${at(syntax.pos[0])}: ${firstLine(syntax.message)}`,
      'Mend the syntax there. Indent with spaces, and quote a value that holds ": " or starts with a symbol.',
    );
  }

  const cut = proseCutByComment(document);
  if (cut) {
    throw new UsageError(
      `${at(cut.range?.[0] ?? 0)}: "#${firstLine(cut.comment ?? "", 40)}" would be read as a comment, and cut from the text`,
      'Put the whole text in quotes. If it is a comment, put a space after the "#".',
    );
  }

  const parsed = schema.safeParse(valueOf(document, file) ?? {}, { reportInput: true });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.flatMap(mostSpecific);
  // A misspelt key is the cause of the missing one.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const { path, problem, hint } = explain(issue, schema);
  throw new UsageError(`${at(offsetOf(document, path))}: ${problem}`, hint);
}

/** In `prompt: Mend issue #12`, the "#12" is hardly meant as a comment. */
function proseCutByComment(document: Document): Scalar | undefined {
  return PROSE_KEYS.map((key) => (isMap(document.contents) ? document.contents.get(key, true) : undefined))
    .flatMap((node): unknown[] => (isSeq(node) ? node.items : [node]))
    .filter(isScalar)
    .find(({ type, comment }) => type === "PLAIN" && /^[^\s#]/.test(comment ?? ""));
}

function valueOf(document: Document, file: string): unknown {
  try {
    // A key with nothing after it is as good as absent.
    return document.toJS({
      reviver: (key, value) => (value === null && !/^\d*$/.test(String(key)) ? undefined : value),
    });
  } catch (error) {
    throw new UsageError(`${file}: ${messageOf(error)}`, "Write the value out in place of the alias.");
  }
}

/** Of the forms that a value may take, the one that it came closest to. */
function mostSpecific(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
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

function explain(issue: z.core.$ZodIssue, schema: z.ZodType): { path: PropertyKey[]; problem: string; hint: string } {
  const { path } = issue;
  const name = z.core.toDotPath(path) || "the file";
  if (issue.code === "unrecognized_keys") {
    const [key = ""] = issue.keys;
    return {
      path: [...path, key],
      problem: `unknown key "${key}"`,
      hint: `The nearest known key is "${nearest(key, keysIn(schema))}".`,
    };
  }
  if (issue.code === "invalid_value") {
    return {
      path,
      problem: `${name} cannot be ${JSON.stringify(issue.input)}`,
      hint: `Use one of: ${issue.values.join(", ")}.`,
    };
  }
  if (issue.code === "custom")
    return { path, problem: `${name}: ${issue.message}`, hint: String(issue.params?.hint ?? "Correct that value.") };
  if (issue.input === undefined) return { path, problem: `${name} is missing`, hint: "Add it." };
  return {
    path,
    problem: `${name}: ${issue.message.replace(/^Invalid input: /, "")}`,
    hint: "Correct that value; docs/ describes every key.",
  };
}

function keysIn(schema: z.ZodType): string[] {
  const keys: string[] = [];
  z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override: ({ jsonSchema }) => void keys.push(...Object.keys(jsonSchema.properties ?? {})),
  });
  return keys;
}

/** Where the key at the end of this path is written, or else the nearest thing above it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

// What a second agent may answer. These schemas are published, and given to programs that can enforce one.
import { z } from "zod";
import { jsonIn } from "../json.js";
import { firstLine } from "../text.js";

export const Review = z.strictObject({
  decision: z.enum(["approve", "reject"]),
  summary: z.string().describe("Why, in one or two sentences."),
  concerns: z.array(z.strictObject({ path: z.string().nullable(), line: z.int().nullable(), message: z.string() })),
});
export type Review = z.infer<typeof Review>;

export const Diagnosis = z.strictObject({
  cause: z.string().describe("Why the attempts so far failed."),
  advice: z.string().describe("What the next attempt should do differently."),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

export type AnswerSchema<T> = z.ZodType<T>;

const ONE_CODE_BLOCK = /^```(?:json)?\s*\n([^]*)\n```$/;

/** The whole reply must be the answer. One that is picked out of prose could be a quotation from the diff. */
export function readAnswer<T>(reply: string, schema: AnswerSchema<T>): { answer: T | null; problem: string | null } {
  const text = reply.trim();
  if (text === "") return { answer: null, problem: "it gave no answer" };
  const value = jsonIn(ONE_CODE_BLOCK.exec(text)?.[1] ?? text);
  if (value === undefined) return { answer: null, problem: `its answer is not JSON: ${firstLine(text, 80)}` };
  const { data, error } = schema.safeParse(value);
  if (!error) return { answer: data, problem: null };
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  return {
    answer: null,
    problem: `its answer does not follow the schema: ${firstLine([z.core.toDotPath(path), message].filter(Boolean).join(": "))}`,
  };
}

// The pieces that routes are described with.
import type { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import type { ServerContext } from "../service.js";
import { Problem } from "../shapes.js";

export type Routes = (app: OpenAPIHono, service: ServerContext) => void;

interface Described<Type extends string, Schema> {
  description: string;
  content: Record<Type, { schema: Schema }>;
}
type Json<Schema> = Described<"application/json", Schema>;

function described<Type extends string, Schema>(
  type: Type,
  schema: Schema,
  description: string,
): Described<Type, Schema> {
  return { description, content: { [type]: { schema } } as Record<Type, { schema: Schema }> };
}

const PROBLEMS = {
  "4XX": described("application/json", Problem, "What is wrong with the request, and the remedy."),
  "5XX": described("application/json", Problem, "The store cannot be used, or cbc has a bug."),
};

export function json<Schema extends z.ZodType, Status extends number = 200>(
  schema: Schema,
  status: Status = 200 as Status,
): Record<Status, Json<Schema>> {
  const success = { [status]: described("application/json", schema, "Done.") } as Record<Status, Json<Schema>>;
  return { ...success, ...PROBLEMS };
}

/** An answer that is no JSON. Its handler makes the response itself. */
export function text(type: string, description: string): { 200: { description: string } } {
  return { 200: described(type, z.string(), description), ...PROBLEMS };
}

export function body<Schema extends z.ZodType>(schema: Schema, required = true): Json<Schema> & { required: boolean } {
  return { ...described("application/json", schema, "A key that is not listed is refused."), required };
}

export const byId = z.object({
  id: z.string().describe("A run's id, or a task's for its latest run, or the start of either."),
});

/** A whole number in a query or a header. */
export const whole = (min: number, max = Number.MAX_SAFE_INTEGER): z.ZodCoercedNumber =>
  z.coerce.number().int().min(min).max(max);

export const personName = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .optional()
  .describe("Who asks. A named token can give only its own name.");

export const repositoryName = z
  .string()
  .optional()
  .describe("One of those in GET /choices, by its path or its folder's name. Needed where there are several.");

export const filePath = z
  .string()
  .min(1)
  .refine((path) => !/^\/|(^|\/)\.\.(\/|$)|\0/.test(path), "it must lie below the repository's root")
  .describe("Relative to the repository's root.");

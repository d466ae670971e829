import { z } from "zod";
import { AgentEntry } from "../../config/agents-config.js";
import { shorthands } from "../../config/fields.js";
import { OperatorConfig } from "../../config/operator-config.js";
import { ProjectConfig } from "../../config/project-config.js";
import { ExperimentSuite } from "../../config/suite-file.js";
import { Task } from "../../config/task-file.js";
import { Envelope, Fact } from "../../core/ledger/events.js";
import { Diagnosis, Review } from "../../core/prompts/review.js";
import { RunResult } from "../../views/result.js";

type JsonSchema = z.core.JSONSchema.BaseSchema;

const schemas = (): Record<string, [title: string, schema: z.ZodType]> => ({
  config: ["The operator's config.yaml", OperatorConfig],
  project: ["A repository's cbc.yaml", ProjectConfig],
  task: ["A task file", Task],
  suite: ["A suite for cbc compare", ExperimentSuite],
  agent: ["An agent in the operator's config", AgentEntry],
  review: ["A reviewer's answer", Review],
  diagnosis: ["A reviewer's diagnosis of failed attempts", Diagnosis],
  event: ["An event of the ledger", z.union(Fact.options.map((fact) => fact.extend(Envelope.shape)))],
  result: ["What --json prints for a run", RunResult],
});

/** The JSON Schemas in `schemas/`, by name. */
export function jsonSchemas(): Record<string, JsonSchema> {
  return Object.fromEntries(
    Object.entries(schemas()).map(([name, [title, schema]]) => [
      name,
      {
        title,
        ...z.toJSONSchema(schema, {
          io: "input",
          unrepresentable: "any",
          reused: name === "event" ? "ref" : "inline",
          override: allowShorthand,
        }),
      },
    ]),
  );
}

/** An editor should not underline the short forms that we read. */
function allowShorthand({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodType; jsonSchema: JsonSchema }): void {
  const shorthand = shorthands.get(zodSchema);
  if (!shorthand) return;
  const full = { ...jsonSchema };
  for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
  jsonSchema.anyOf = [full, shorthand.form === "item" ? (full.items as JsonSchema) : { type: shorthand.form }];
}

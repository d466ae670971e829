// What the API answers with. The OpenAPI document and the dashboard's types both follow from these.
import { z } from "@hono/zod-openapi";
import { ROLES } from "../core/access.js";
import { AnyJson } from "../core/any-json.js";
import { Envelope, Fact, TaskState } from "../core/ledger/events.js";
import { RunRow, Tally } from "../core/ledger/run-row.js";
import { Rating, Thresholds, Zone } from "../core/verdict/zone.js";
import { RunResult } from "../views/result.js";

export const Problem = z.object({ error: z.object({ message: z.string(), hint: z.string() }) }).openapi("Problem");
export type Problem = z.infer<typeof Problem>;

export const Run = z.object(RunResult.shape).openapi("Run");
const Row = z.object(RunRow.shape).openapi("RunRow");
const nextPage = z.int().nullable().describe("Give it as `before` for the next page. Null on the last.");

export const RunPage = z.object({ runs: z.array(Row), next_before: nextPage });
export type RunPage = z.infer<typeof RunPage>;
export const TaskPage = z.object({ tasks: z.array(Row), next_before: nextPage });
export type TaskPage = z.infer<typeof TaskPage>;

// The generator would follow its recursion for ever.
z.globalRegistry.add(AnyJson, { type: ["object", "array", "string", "number", "boolean", "null"] });
/** The whole union is more than the type checker can follow through a route. */
export const Event: z.ZodType<Envelope> = z
  .union(Fact.options.map(({ shape }) => Envelope.extend(shape)))
  .openapi("Event");

const Queue = z
  .object({
    state: z.enum(["open", "paused", "stopped"]),
    by: z.string().nullable(),
    reason: z.string().nullable(),
    since: z.string().nullable(),
  })
  .openapi("Queue");
export const QueueReport = z.object({ queue: Queue, running: z.array(Row) });

export const Worker = z.object({
  state: z.enum(["working", "off", "failing"]).describe("Whether this server works the queue. Other processes may."),
  problem: z.string().nullable(),
});
export type Worker = z.infer<typeof Worker>;

export const Status = z.object({
  queue: Queue,
  worker: Worker,
  counts: z.partialRecord(TaskState, z.int()),
  abandoned: z.array(z.string()).describe("Tasks that say they are running, and whose process has died."),
  head: z.int().describe("The `seq` of the ledger's last event."),
});
export type Status = z.infer<typeof Status>;

export const Me = z.object({
  name: z.string().nullable().describe("Null for the server's own token."),
  role: z.enum(ROLES),
});
export type Me = z.infer<typeof Me>;

export const Choices = z.object({ repositories: z.array(z.string()), agents: z.array(z.string()) });
export type Choices = z.infer<typeof Choices>;

const Period = Tally.extend({ judged_seconds: z.number().describe("The part of `seconds` of runs with a verdict.") });
export const Figures = z.object({ days: z.array(Period.extend({ day: z.iso.date() })), total: Period });
export type Figures = z.infer<typeof Figures>;

export const Logs = z.object({ logs: z.array(z.object({ title: z.string(), text: z.string() })) });

export const LedgerReport = z.object({
  intact: z.boolean(),
  events: z.int(),
  first_break: z.object({ seq: z.int(), problem: z.string() }).nullable(),
  signed: z.object({ key_id: z.string(), pinned: z.boolean(), at: z.string(), hash: z.string().nullable() }).nullable(),
  signers: z.array(z.object({ key_id: z.string(), events: z.int() })).optional(),
  not_shown: z.array(z.string()).describe("What an intact ledger still leaves open."),
});
export type LedgerReport = z.infer<typeof LedgerReport>;

const Place = z.object({ name: z.string(), line: z.int() });

export const AutonomyMap = z
  .object({
    contract: z.object({ kind: z.literal("cbc.scan"), version: z.literal(1) }),
    commit: z.string(),
    thresholds: Thresholds,
    files: z.array(
      Rating.extend({
        lines: z.int(),
        worst_function: Place.nullable(),
        to_improve: z.string().nullable(),
        protected: z.boolean(),
      }),
    ),
    zones: z.record(Zone, z.int()),
    dead_functions: z.array(Place.extend({ path: z.string() })),
    not_measured: z.array(z.string()),
  })
  .openapi("AutonomyMap");

export const Symbols = z.object({
  symbols: z.array(Place.extend({ code: z.string() })),
  note: z.string().optional().describe("Why there are none, where no change can be proposed in the file's language."),
});
export type Symbols = z.infer<typeof Symbols>;

export const Started = z.object({ run_id: z.string(), task_id: z.string() });
export type Started = z.infer<typeof Started>;

// What was asked for, kept in the store so that any later process can start a run of it, or go on with one.

import { join, resolve } from "node:path";
import { z } from "zod";
import { Task } from "../../config/task-file.js";
import { UsageError } from "../../core/errors.js";
import { IssueLink } from "../../core/forge/issue.js";
import { canonicalJson } from "../../core/ledger/chain.js";
import { LeftOut } from "../../core/left-out.js";
import { BuilderOptions, TaskOptions } from "../../core/options.js";
import { redactFreeText } from "../../core/secrets/redact.js";
import { isFile, sha256, writeAtomically } from "../../system/files.js";
import type { Session } from "../session/session.js";
import { refuseCredentialInGoal } from "./goal.js";

const absolute = z
  .string()
  .transform((path) => resolve(path))
  .optional();

/** The options of `run` that outlast the process. Parsing drops the others. */
const SavedOptions = TaskOptions.extend({
  config: absolute,
  replayFile: absolute,
  mode: z.enum(["baseline", "treatment"]).optional(),
});
export type SavedOptions = z.infer<typeof SavedOptions>;

const SymbolEdit = z.object({ path: z.string(), symbol: z.string(), newCode: z.string().nullable() });
export type SymbolEdit = z.infer<typeof SymbolEdit>;

const Order = z.object({
  task: Task.extend({
    folder: z.string().optional(),
    isIntentAssumed: z.boolean().optional(),
    issue: IssueLink.optional(),
  }),
  /** The folder at which the project was opened, and the folder below its root that the task is about. */
  path: z.string(),
  folder: z.string(),
  base: z.object({ commit: z.string(), hasUncommittedWork: z.boolean(), leftOut: z.array(LeftOut).optional() }),
  choices: SavedOptions,
  /** The text of its replay file, for a machine that has no such file. */
  replay: z.string().optional(),
  /** The task is a person's own `git push`. */
  isPush: z.boolean().optional(),
  /** The task is to fix a person's change that `verify` or `ci` refuted. */
  isMending: z.boolean().optional(),
  /** The task is a proposal, and this edit takes an agent's place. With no new code, the symbol is deleted. */
  symbolEdit: SymbolEdit.optional(),
});
export type Order = z.infer<typeof Order>;

/** Without the keys that are not set, so that spreading it overrides nothing by accident. */
export function savedOptionsIn(options: object): SavedOptions {
  const { data, error } = SavedOptions.safeParse(options);
  if (data) return Object.fromEntries(Object.entries(data).filter(([, value]) => value !== undefined));
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw new UsageError(`the option ${path.join(".")} is not valid: ${message}`, "Correct it, or leave it out.");
}

/** A worker's own flags fill in what the order left open. Its isolation is this machine's, and wins. */
export function withDefaults({ choices, ...order }: Order, worker: SavedOptions): Order {
  const namesAgent = Object.keys(BuilderOptions.parse(choices)).length > 0;
  const defaults = Object.entries(worker).filter(([key]) => !(namesAgent && key in BuilderOptions.shape));
  const own = savedOptionsIn({ isolation: worker.isolation });
  return { ...order, choices: { ...Object.fromEntries(defaults), ...choices, ...own } };
}

/**
 * An order from another machine, as this one may follow it. That machine's paths mean nothing here, and only our own
 * operator can loosen anything.
 */
export function withoutLocalSettings({ home }: Session, { task, choices, ...order }: Order): Order {
  const { config: _config, isolation: _isolation, allowDangerousCodex: _dangerous, replayFile, ...kept } = choices;
  const copy = order.replay === undefined ? undefined : join(home, "replays", `${sha256(order.replay)}.json`);
  if (copy && !isFile(copy)) writeAtomically(copy, order.replay ?? "");
  return {
    ...order,
    task: { ...task, folder: undefined, holdout: [], replay_file: task.replay_file && copy },
    choices: { ...kept, ...(replayFile && copy && { replayFile: copy }) },
  };
}

/** Verbatim, apart from its metadata: a goal, a command or a path with a piece cut out would not work. */
export function saveOrder(session: Session, order: Order): Promise<string> {
  refuseCredentialInGoal(session, order.task);
  return session.store.putBlob(canonicalJson(redactFreeText(order, session.redact)), { verbatim: true });
}

export async function loadOrder({ store }: Session, blob: string): Promise<Order> {
  return Order.parse(JSON.parse(await store.getBlob(blob)));
}

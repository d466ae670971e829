import type { ChainBreak } from "../ledger/chain.js";
import type { Entry, Fact, LedgerEvent, Provenance, TaskState } from "../ledger/events.js";
import type { MirroredEvent } from "../ledger/mirror.js";
import type { RunRow, Tally } from "../ledger/run-row.js";
import type { Verdict } from "../verdict/verdict.js";
import type { Signer } from "./signer.js";

export interface RunKey {
  task_id: string;
  run_id: string;
}

/** An event without its place. Only a mirror's copy brings its time along. */
export type Draft = Fact & { run_id: string; at?: string; provenance?: Provenance };

/** The right to work on one task. It is no part of the record: it says only who is alive and busy. */
export interface Lease {
  task_id: string;
  /** Fresh for each claim. A write that brings another token than the task's present one is refused. */
  token: string;
  /** Names the process. */
  holder: string;
  /** By this machine's clock, whichever machine set it. */
  expires_at: string;
}

export interface RunFilter {
  /** Only the latest run of each task. */
  latest?: boolean;
  states?: readonly TaskState[];
  /** Null for the runs that have none. */
  verdict?: Verdict | null;
  cause?: RunRow["cause"];
  repository?: string;
  /** Words, each of which is part of the title, the goal, the branch or an id. Case and accents do not count. */
  text?: string;
  /** Only the runs that add to this figure of the tallies, on that day or later. */
  behind?: { figure: keyof Tally; fromDay: string };
  /** Only runs whose `seq` is below this. */
  before?: number;
  limit: number;
}

/** The ledger. Events are only ever added; secrets are hidden before anything is hashed. A fault rejects with a `StoreError`. */
export interface Store {
  /**
   * Records a new task and the start of its run, and with `lease` claims it in the same step.
   * Where `name` is taken, the task's id gets a number after it. Where `runId` is, it rejects with a `RunExistsError`.
   */
  begin(name: string, runId: string, facts: readonly Fact[], lease?: Omit<Lease, "task_id">): Promise<LedgerEvent[]>;
  /** Adds all of the facts or none. With `token`, it rejects with a `LeaseLostError` unless that lease still stands. */
  append(run: RunKey, facts: readonly Entry[], token?: string): Promise<LedgerEvent[]>;
  /** The events of all of a task's runs, with a `seq` above `after`. */
  eventsOf(taskId: string, after?: number): Promise<LedgerEvent[]>;
  eventsAfter(seq: number, limit: number): Promise<LedgerEvent[]>;
  /** The `seq` of the last event, or 0. */
  head(): Promise<number>;
  /** Every append is signed by it. */
  signer: Signer;
  /** The first place where an index or a projection disagrees with the events, which must be intact themselves. */
  audit(): Promise<ChainBreak | null>;

  /** Runs whose id, or whose task's id, starts with this text: an exact match first, then the newest. */
  findRuns(prefix: string, limit: number): Promise<RunRow[]>;
  /** Newest first. */
  listRuns(filter: RunFilter): Promise<RunRow[]>;
  /** How many tasks are in each state. Runs that only judged an existing change count too. */
  countTasks(): Promise<Partial<Record<TaskState, number>>>;
  /** The figures of each day from this one on, oldest first. A day on which nothing happened is absent. */
  tallies(fromDay: string): Promise<Map<string, Tally>>;

  /** Takes a task's lease if it is free, or if it is still the one whose token is `replacing`. */
  claim(lease: Lease, replacing?: string): Promise<boolean>;
  release(lease: Lease): Promise<void>;
  leases(): Promise<Lease[]>;

  /** Resolves to the blob's id. Secrets are hidden unless it is `verbatim`. */
  putBlob(text: string, options?: { verbatim: boolean }): Promise<string>;
  /** Rejects if the blob is missing or no longer matches its id. */
  getBlob(id: string): Promise<string>;
  /** In bytes, or null if it is not there. */
  blobSize(id: string): Promise<number | null>;
  removeBlob(id: string): Promise<void>;
  close(): Promise<void>;
}

/** A store that several machines use at once. A task that is still its origin's can be neither claimed nor added to. */
export interface SharedStore extends Store {
  id: string;
  /** Its URL without the password. */
  address: string;
  /** Takes all of one task's events from another ledger, and adds those that it lacks. */
  receive(
    copies: readonly [MirroredEvent, ...MirroredEvent[]],
  ): Promise<{ task_id: string; added: number; left_out: number }>;
  lackedBlobs(ids: readonly string[]): Promise<string[]>;
}

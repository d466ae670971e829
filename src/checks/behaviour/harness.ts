// Talks to helpers/python/cbc_behaviour and helpers/node/behaviour. A sandboxed command has no standard input to speak
// of, so batches go in as files, and answers come back as lines of its output.

import { randomUUID } from "node:crypto";
import { mkdtempSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Check } from "../../core/contract.js";
import { DAY_MS } from "../../core/days.js";
import { jsonIn } from "../../core/json.js";
import type { Workspace } from "../../core/ports/workspace.js";
import { lastLine } from "../../core/text.js";
import type { Dialect } from "../../languages/behaviour/dialect.js";
import type { Project } from "../../runners/runner.js";
import type { Instruction } from "./calls.js";
import { type CallMode, ScenarioOutcome } from "./rules/outcome.js";

export interface HarnessOptions {
  dialect: Dialect;
  /** Gives the folder to run in, and the variables. */
  check: Check;
  project: Project;
  workspace: Workspace;
  /** The files to load, and those whose lines to follow. */
  modules: readonly string[];
  watched: readonly string[];
  /** Fields that are no part of an object's public state. */
  hidden: readonly string[];
  /** The code is the user's own check: it may take its time, and act on the world as a test may. */
  isTrusted?: boolean;
  /** With a test, the code sees the signs that a runner leaves while it runs that test. With null, it sees none. */
  underTest?: { file: string; title: string } | null;
  signal: AbortSignal;
}

/** The harness did not start, so nothing can be called. */
export class HarnessError extends Error {}

const SECONDS_PER_CALL: Record<CallMode, number> = { together: 0.1, fresh: 0.1, patient: 1 };
const START_MS = 120_000;
const GRACE_MS = 5000;
const StartReport = z.object({ failures: z.record(z.string(), z.string()), crosshair: z.boolean().default(false) });

/** Calls one version of the code. It outlives a crash or a stall of its process by starting another. */
export class Harness {
  private readonly options: HarnessOptions;
  private process: HarnessProcess | null = null;
  private hasStalled = false;
  /** Why each module that cannot be loaded cannot, and whether CrossHair is installed. */
  startReport: z.infer<typeof StartReport> = { failures: {}, crosshair: false };

  constructor(options: HarnessOptions) {
    this.options = options;
  }

  async start(): Promise<HarnessProcess> {
    if (this.process) return this.process;
    const started = new HarnessProcess(this.options);
    const startReport = StartReport.safeParse(await started.next(START_MS));
    if (!startReport.success) throw new HarnessError(lastLine(await started.stop()));
    this.startReport = startReport.data;
    this.process = started;
    return started;
  }

  async run(scenarios: readonly Instruction[][], mode: CallMode): Promise<ScenarioOutcome[]> {
    const seconds = SECONDS_PER_CALL[mode] * (this.options.isTrusted ? 10 : 1);
    const outcomes: ScenarioOutcome[] = [];
    while (outcomes.length < scenarios.length) {
      this.options.signal.throwIfAborted();
      const process = await this.start();
      const rest = scenarios.slice(outcomes.length);
      process.post({ scenarios: rest, fresh: mode !== "together", seconds, interrupt: this.hasStalled });
      for (const _ of rest) {
        const answer = ScenarioOutcome.safeParse(await process.next(GRACE_MS + seconds * 10_000));
        outcomes.push(
          answer.data ??
            ScenarioOutcome.parse({ steps: [{ ending: process.hasEnded ? "crashed" : "hung", text: "" }] }),
        );
        if (answer.success) continue;
        this.hasStalled = true;
        await this.stop();
        break;
      }
    }
    return outcomes;
  }

  async stop(): Promise<void> {
    await this.process?.stop();
    this.process = null;
  }
}

class HarnessProcess {
  hasEnded = false;
  private readonly mailbox: string;
  private readonly ending = new AbortController();
  private readonly output: Promise<string>;
  private readonly answers: string[] = [];
  private posted = 0;
  private wake = (): void => {};

  constructor(options: HarnessOptions) {
    const { workspace, modules, watched, hidden, isTrusted = false, underTest, signal } = options;
    const marker = `${randomUUID()} `;
    this.mailbox = mkdtempSync(join(workspace.scratch, "mailbox-"));
    const { job: own, ...command } = options.dialect.harness(options, this.mailbox);
    const job = { root: workspace.root, modules, watched, hidden, trusted: isTrusted, underTest, marker, ...own };
    writeFileSync(join(this.mailbox, "job.json"), JSON.stringify(job));
    const exit = workspace.run({
      ...command,
      cwd: options.check.cwd,
      timeoutMs: DAY_MS,
      signal: AbortSignal.any([signal, this.ending.signal]),
      onLine: (line) => {
        if (line.startsWith(marker)) this.answers.push(line.slice(marker.length));
        if (this.answers.length > 0) this.wake();
      },
    });
    this.output = exit
      .then(({ output }) => output)
      .finally(() => {
        this.hasEnded = true;
        this.wake();
      });
  }

  post(batch: object): void {
    const draft = join(this.mailbox, randomUUID());
    writeFileSync(draft, JSON.stringify(batch), { flag: "wx" });
    renameSync(draft, join(this.mailbox, `${this.posted++}.json`));
  }

  /** Undefined if the process ends or stays silent instead. */
  async next(waitMs: number): Promise<unknown> {
    if (this.answers.length === 0 && !this.hasEnded) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((wake) => {
        this.wake = wake;
        timer = setTimeout(wake, waitMs);
      });
      clearTimeout(timer);
    }
    return jsonIn(this.answers.shift() ?? "");
  }

  /** Gives what the process printed. */
  stop(): Promise<string> {
    this.ending.abort();
    return this.output;
  }
}

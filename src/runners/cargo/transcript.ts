import { z } from "zod";
import { jsonIn } from "../../core/json.js";

const Message = z.object({
  reason: z.string(),
  target: z.object({ kind: z.array(z.string()), src_path: z.string() }).optional(),
  executable: z.string().nullish(),
  message: z
    .object({
      level: z.string(),
      message: z.string(),
      rendered: z.string().nullish(),
      code: z.object({ code: z.string() }).nullish(),
      spans: z.array(
        z.object({ file_name: z.string(), line_start: z.int(), column_start: z.int(), is_primary: z.boolean() }),
      ),
    })
    .optional(),
});
type Message = z.infer<typeof Message>;

export type Diagnostic = NonNullable<Message["message"]> & { target: NonNullable<Message["target"]> };

/** One test program, or a crate's doctests. */
export interface TestProgram {
  /** The absolute path of its root source file. Null for doctests. */
  source: string | null;
  outcomes: Map<string, "passed" | "failed" | "skipped">;
  /** What each failed test printed. */
  printed: Map<string, string>;
  /** The test that has been announced and has not ended. Only a single thread announces them. */
  running: string | null;
  stage: "starting" | "testing" | "explaining" | "finished";
  /** Its lines that belong to no test. */
  otherOutput: string;
  failed: boolean;
  /** How long its tests took. */
  seconds?: number;
}

const OUTCOMES = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;
const MAX_OUTPUT_CHARS = 200_000;

/** Gathers what `cargo test --message-format=json` prints on both of its streams. */
export class Transcript {
  readonly programs: TestProgram[] = [];
  readonly errors: Diagnostic[] = [];
  private readonly sources = new Map<string, string>();
  private currentFailure: string | null = null;

  readLine(line: string): void {
    const message = messageIn(line);
    if (message?.target) {
      const { target, executable, message: diagnostic } = message;
      if (executable) this.sources.set(programName(executable), target.src_path);
      if (diagnostic?.level === "error") this.errors.push({ ...diagnostic, target });
      return;
    }
    const program = this.programs.at(-1);
    const path = line.endsWith(")") ? /^ +Running .*\((.+)\)$/.exec(line)?.[1] : undefined;
    const source = path === undefined ? undefined : this.sources.get(programName(path));
    if (source !== undefined || /^ {3}Doc-tests \S+$/.test(line)) {
      const blank = { outcomes: new Map(), printed: new Map(), running: null, otherOutput: "", failed: false };
      this.programs.push({ ...blank, source: source ?? null, stage: "starting" });
    } else if (program) this.readTestOutput(program, line);
  }

  private readTestOutput(program: TestProgram, line: string): void {
    const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (/^running \d+ tests?$/.test(line) && program.stage !== "explaining") program.stage = "testing";
    else if (/^test result: (ok|FAILED)\. \d+ passed/.test(line)) {
      program.stage = "finished";
      program.seconds = (program.seconds ?? 0) + Number(/finished in ([\d.]+)s/.exec(line)?.[1] ?? 0);
    } else if (/^(failures|successes):$/.test(line) && program.stage !== "finished") {
      program.stage = "explaining";
      this.currentFailure = null;
    } else if (program.stage === "explaining") {
      if (heading !== undefined) this.currentFailure = plainName(heading);
      else if (this.currentFailure !== null)
        program.printed.set(this.currentFailure, appended(program.printed.get(this.currentFailure), line));
    } else if (program.stage !== "testing" || !readOutcome(program, line)) {
      program.failed ||= /error: test failed, to rerun/.test(line);
      program.otherOutput = appended(program.otherOutput, line);
    }
  }
}

function readOutcome(program: TestProgram, line: string): boolean {
  // What a test printed may stand in front. One pattern for all of it would start afresh at each "test".
  const announced = /(?:^|\W)test (.*)/s.exec(line)?.[1] ?? "";
  const [, name, rest = line] = /^(.+?) \.\.\. ?(.*)/s.exec(announced) ?? [];
  if (name !== undefined) program.running = plainName(name);
  const word = /^(ok|FAILED|ignored)(?:$|[, ])/.exec(rest)?.[1] as keyof typeof OUTCOMES | undefined;
  if (word === undefined || program.running === null) return false;
  if (program.outcomes.get(program.running) !== "failed") program.outcomes.set(program.running, OUTCOMES[word]);
  program.running = null;
  return true;
}

const plainName = (name: string): string => name.replace(/ - (should panic|compile( fail)?)$/, "");
const programName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
const appended = (text = "", line: string): string => (text.length < MAX_OUTPUT_CHARS ? `${text}${line}\n` : text);

function messageIn(line: string): Message | null {
  return line.startsWith('{"reason"') ? (Message.safeParse(jsonIn(line)).data ?? null) : null;
}

/** The output as it would have been without JSON. */
export function readable(output: string): string {
  return output.replace(/^\{"reason".*\n?/gm, (line) => messageIn(line)?.message?.rendered ?? "");
}

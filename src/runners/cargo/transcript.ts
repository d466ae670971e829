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
export interface Suite {
  /** The absolute path of its root source file. Null for doctests. */
  source: string | null;
  outcomes: Map<string, "passed" | "failed" | "skipped">;
  /** What each failed test printed. */
  printed: Map<string, string>;
  /** The test that has been announced and has not ended. Only a single thread announces them. */
  running: string | null;
  stage: "starting" | "testing" | "explaining" | "finished";
  /** Its lines that belong to no test. */
  remarks: string;
  failed: boolean;
}

const OUTCOMES = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;
const MAX_OUTPUT_CHARS = 200_000;

/** Gathers what `cargo test --message-format=json` prints on both of its streams. */
export class Transcript {
  readonly suites: Suite[] = [];
  readonly errors: Diagnostic[] = [];
  private readonly sources = new Map<string, string>();
  private explained: string | null = null;

  hear(line: string): void {
    const message = messageIn(line);
    if (message?.target) {
      const { target, executable, message: said } = message;
      if (executable) this.sources.set(programName(executable), target.src_path);
      if (said?.level === "error") this.errors.push({ ...said, target });
      return;
    }
    const suite = this.suites.at(-1);
    const program = line.endsWith(")") ? /^ +Running .*\((.+)\)$/.exec(line)?.[1] : undefined;
    const source = program === undefined ? undefined : this.sources.get(programName(program));
    if (source !== undefined || /^ {3}Doc-tests \S+$/.test(line)) {
      const blank = { outcomes: new Map(), printed: new Map(), running: null, remarks: "", failed: false };
      this.suites.push({ ...blank, source: source ?? null, stage: "starting" });
    } else if (suite) this.follow(suite, line);
  }

  private follow(suite: Suite, line: string): void {
    const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (/^running \d+ tests?$/.test(line) && suite.stage !== "explaining") suite.stage = "testing";
    else if (/^test result: (ok|FAILED)\. \d+ passed/.test(line)) suite.stage = "finished";
    else if (/^(failures|successes):$/.test(line) && suite.stage !== "finished") {
      suite.stage = "explaining";
      this.explained = null;
    } else if (suite.stage === "explaining") {
      if (heading !== undefined) this.explained = plainName(heading);
      else if (this.explained !== null)
        suite.printed.set(this.explained, more(suite.printed.get(this.explained), line));
    } else if (suite.stage !== "testing" || !hearOutcome(suite, line)) {
      suite.failed ||= /error: test failed, to rerun/.test(line);
      suite.remarks = more(suite.remarks, line);
    }
  }
}

function hearOutcome(suite: Suite, line: string): boolean {
  // What a test printed may stand in front. One pattern for all of it would start afresh at each "test".
  const announced = /(?:^|\W)test (.*)/s.exec(line)?.[1] ?? "";
  const [, name, rest = line] = /^(.+?) \.\.\. ?(.*)/s.exec(announced) ?? [];
  if (name !== undefined) suite.running = plainName(name);
  const word = /^(ok|FAILED|ignored)(?:$|[, ])/.exec(rest)?.[1] as keyof typeof OUTCOMES | undefined;
  if (word === undefined || suite.running === null) return false;
  if (suite.outcomes.get(suite.running) !== "failed") suite.outcomes.set(suite.running, OUTCOMES[word]);
  suite.running = null;
  return true;
}

const plainName = (name: string): string => name.replace(/ - (should panic|compile( fail)?)$/, "");
const programName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
const more = (text = "", line: string): string => (text.length < MAX_OUTPUT_CHARS ? `${text}${line}\n` : text);

function messageIn(line: string): Message | null {
  return line.startsWith('{"reason"') ? (Message.safeParse(jsonIn(line)).data ?? null) : null;
}

/** The output as it would have been without JSON. */
export function readable(output: string): string {
  return output.replace(/^\{"reason".*\n?/gm, (line) => messageIn(line)?.message?.rendered ?? "");
}

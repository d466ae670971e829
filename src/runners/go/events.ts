import { z } from "zod";
import { jsonIn } from "../../core/json.js";

const Event = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  ImportPath: z.string().default(""),
  Test: z.string().optional(),
  Output: z.string().default(""),
  FailedBuild: z.string().optional(),
});
type Event = z.infer<typeof Event>;

export interface GoTest {
  /** With its subtests' names after slashes. */
  name: string;
  state: "running" | "paused" | "passed" | "failed" | "skipped";
  output: string;
}

export interface GoPackage {
  tests: Map<string, GoTest>;
  /** What no test printed. */
  output: string;
  failed: boolean;
  /** The import path whose build failed, if one did. */
  failedBuild?: string;
}

const STATES = new Map<string, GoTest["state"]>([
  ["run", "running"],
  ["cont", "running"],
  ["pause", "paused"],
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);
const FRAMING = /^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):)/;
const NOT_BUILT = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/;
const MAX_OUTPUT_CHARS = 200_000;

/** Gathers the stream of `go test -json`. */
export class GoEvents {
  readonly packages = new Map<string, GoPackage>();
  /** The compiler's output, by import path. Before Go 1.24 they are not in the stream. */
  readonly builds = new Map<string, string>();

  readLine(line: string): void {
    const event = eventIn(line);
    const unbuilt = NOT_BUILT.exec(event?.Output ?? line)?.[1];
    if (unbuilt && !event?.Test) this.packageNamed(unbuilt).failedBuild ??= unbuilt;
    if (!event) return;
    if (event.Action === "build-output")
      this.builds.set(event.ImportPath, (this.builds.get(event.ImportPath) ?? "") + event.Output);
    if (event.Package === "") return;

    const owner = this.packageNamed(event.Package);
    if (event.Test === undefined) {
      if (owner.output.length < MAX_OUTPUT_CHARS) owner.output += event.Output;
      owner.failed ||= event.Action === "fail";
      owner.failedBuild = event.FailedBuild ?? owner.failedBuild;
    } else if (!event.Test.startsWith("Benchmark")) {
      const test = owner.tests.get(event.Test) ?? { name: event.Test, state: "running", output: "" };
      owner.tests.set(test.name, test);
      if (test.output.length < MAX_OUTPUT_CHARS && !FRAMING.test(event.Output)) test.output += event.Output;
      // Go takes a printed "--- PASS" for a result, so a failure is final.
      if (test.state !== "failed") test.state = STATES.get(event.Action) ?? test.state;
    }
  }

  private packageNamed(name: string): GoPackage {
    const known = this.packages.get(name) ?? { tests: new Map(), output: "", failed: false };
    this.packages.set(name, known);
    return known;
  }
}

function eventIn(line: string): Event | null {
  return Event.safeParse(jsonIn(line)).data ?? null;
}

/** The output as `go test -v` would have printed it. */
export function readable(output: string): string {
  return output.replace(/^\{".*\n?/gm, (line) => eventIn(line)?.Output ?? line);
}

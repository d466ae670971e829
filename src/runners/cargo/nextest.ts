import { z } from "zod";
import { jsonIn } from "../../core/json.js";
import { nameOf } from "../../core/paths.js";
import { rust } from "../../languages/rust/index.js";
import { rewriteCommands } from "../../system/process/shell.js";
import type { Runner } from "../runner.js";
import { cargoTest, cargoVariables } from "./cargo-test.js";
import { resultsOf } from "./results.js";
import { readable, type TestProgram, Transcript } from "./transcript.js";

const NEXTEST_RUN = /\bcargo(\s+\+\S+)?\s+nextest\s+r(un)?\b/;
const OWN_FLAGS = /\s--((no-)?fail-fast|no-?capture|(max-fail|(cargo-)?message-format)[= ]\S+)(?=\s|$)/g;
const FLAGS = "--no-fail-fast --message-format libtest-json --cargo-message-format json";
/** `cargo test` takes the same flags. */
const PLAIN = /^cargo nextest run( --(workspace|all|all-features|locked|release)| (-p|--package|--features) \S+)*$/;

const Event = z.object({
  type: z.literal("test"),
  event: z.string(),
  name: z.string(),
  stdout: z.string().default(""),
});
const Artifact = z.object({
  executable: z.string(),
  manifest_path: z.string(),
  profile: z.object({ test: z.literal(true) }),
  target: z.object({ name: z.string(), src_path: z.string() }),
});

const recognises = (words: readonly string[]): boolean => NEXTEST_RUN.test(words.map(nameOf).join(" "));

/** `cargo test`'s `detect` chooses it, for a project that has settings for it. */
export const nextest: Runner = {
  name: "cargo nextest",
  language: rust,
  image: cargoTest.image,
  installs: cargoTest.installs,
  buildsPerWorkspace: true,
  canNarrow: () => false,
  recognises,
  settingsFiles: [".config/nextest.toml"],

  async prepare(request) {
    const { command, check, project, workspace } = request;
    const transcript = new Transcript();
    const artifacts: z.infer<typeof Artifact>[] = [];
    const events: z.infer<typeof Event>[] = [];
    let isMissing = false;

    /** A test is named `crate::target$path`. Several crates may have a target of one name. */
    async function sourceOf(program: string): Promise<string> {
      const [crate = "", target = ""] = program.split("::");
      const named = artifacts.filter((one) => one.target.name === target);
      for (const one of named) {
        const manifest = await project.read(one.manifest_path.slice(workspace.root.length + 1));
        if (/^name *= *"(.*)"/m.exec(manifest ?? "")?.[1] === crate) return one.target.src_path;
      }
      return named[0]?.target.src_path ?? workspace.root;
    }

    return {
      command: rewriteCommands(command, recognises, (text) =>
        text.replace(OWN_FLAGS, "").replace(NEXTEST_RUN, `$& ${FLAGS}`),
      ),
      env: { ...cargoVariables(workspace), NEXTEST_EXPERIMENTAL_LIBTEST_JSON: "1" },
      onLine(line) {
        const json = jsonIn(line);
        const [artifact, event] = [Artifact.safeParse(json).data, Event.safeParse(json).data];
        if (artifact) artifacts.push(artifact);
        if (event) events.push(event);
        transcript.readLine(line);
      },
      log: ({ output }) => readable(output).replace(/^\{"type".*\n?/gm, ""),
      async results({ output }) {
        isMissing = events.length === 0 && /no such command: `nextest`/.test(output);
        const programs = new Map<string, TestProgram>();
        for (const { event, name, stdout } of events) {
          const [, owner = "", test = ""] = /^(.*?)\$(.*?)(?:#\d+)?$/.exec(name) ?? [];
          const blank = { running: null, stage: "finished", otherOutput: "", failed: false } as const;
          const program = programs.get(owner) ?? {
            ...blank,
            source: await sourceOf(owner),
            outcomes: new Map(),
            printed: new Map(),
          };
          programs.set(owner, program);
          // An ignored test may start and never end.
          program.outcomes.set(test, event === "ok" ? "passed" : event === "failed" ? "failed" : "skipped");
          program.printed.set(test, stdout);
        }
        return isMissing ? null : resultsOf({ programs: [...programs.values()], errors: transcript.errors }, request);
      },
      // Only `cargo test` can go on past a target that does not compile.
      async fallback() {
        const isStuck = transcript.errors.length > 0 || (isMissing && check.origin === "detected");
        const plain = command.replace(NEXTEST_RUN, "cargo test");
        return isStuck && PLAIN.test(command) ? cargoTest.prepare({ ...request, command: plain }) : null;
      },
    };
  },
};

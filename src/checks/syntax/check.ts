import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { groupBy } from "../../core/collections.js";
import { kindOf } from "../../core/file-kind.js";
import { jsonIn } from "../../core/json.js";
import { folderOf } from "../../core/paths.js";
import { SetupError, type Workspace } from "../../core/ports/workspace.js";
import { firstLine, listed, printable } from "../../core/text.js";
import { type Finding, finding } from "../../core/verdict/finding.js";
import type { SyntaxCheck } from "../../languages/language.js";
import { languageOf } from "../../languages/registry.js";
import { parse } from "../../languages/syntax/parse.js";
import { HELPERS } from "../../system/installation.js";
import { type BuiltInCheck, type CheckContext, isRequired, type StepResult } from "../check.js";

/** A changed file that must be checked by its language's own parser. */
interface SuspectFile {
  path: string;
  parser: SyntaxCheck | undefined;
  text: string;
  oldText: string | null;
  /** Our grammar rejects it. That alone shows nothing, since the language may have grown. */
  isRejected: boolean;
  /** The lines of syntax so recent that an installed parser may not know it. */
  recent: Set<number>;
}

const check = "syntax";
const TIMEOUT_MS = 60_000;
const MAY_BE_BROKEN = /\{\{|(^|\/)(_*fixtures?_*|templates?|testdata)\//;

/** For each text that a helper was given: its error, null if it parses, or "unknown" if no parser could say. */
const Answers = z.array(z.union([z.object({ line: z.int(), message: z.string() }), z.null(), z.literal("unknown")]));
type Answer = z.infer<typeof Answers>[number];

/** A file that no longer parses counts against a change, whether or not a test loads it. */
export const syntax: BuiltInCheck = {
  name: check,
  stage: "tests",
  // A file that the tests have loaded need not be parsed again.
  starts: "last",
  enabled: () => true,
  async run(context) {
    const required = isRequired(context.contract, check);
    const result = await checkFiles(context, await suspectFiles(context), required);
    // That the files parse must not stand in for a test that passed.
    if (result.status === "passed" && !required) return { not_checked: result.not_checked };
    return { steps: [{ purpose: "the changed files", run: async () => result }] };
  },
};

async function suspectFiles({ contract, candidate, repository, executor }: CheckContext): Promise<SuspectFile[]> {
  const files: SuspectFile[] = [];
  for (const { path, old_path, lines } of candidate.changes) {
    const language = languageOf(path);
    const isMeantToParse =
      !MAY_BE_BROKEN.test(path) && kindOf(path) !== "test" && (old_path !== null || kindOf(path) === "shipped");
    const text = language && isMeantToParse && lines > 0 ? await repository.read(candidate.commit, path) : null;
    if (!language || text === null) continue;
    const root = await parse(language, path, text);
    const parser = language.syntaxCheck;
    const facts = {
      isRejected: root.tree.hasError,
      recent: new Set(root.descendants(...(parser?.recentSyntax ?? [])).map(({ line }) => line)),
    };

    if (!facts.isRejected && (!parser?.isGrammarLenient || executor.hasLoaded(candidate.commit, path))) continue;
    files.push({
      path,
      parser,
      text,
      oldText: old_path === null ? null : await repository.read(contract.base, old_path),
      ...facts,
    });
  }
  return files;
}

async function checkFiles(
  context: CheckContext,
  files: readonly SuspectFile[],
  required: boolean,
): Promise<StepResult> {
  const answers = await askParsers(context, files);
  const findings: Finding[] = [];
  const undecided: string[] = [];
  for (const file of files) {
    const [now, before] = answers.get(file) ?? ["unknown", "unknown"];
    if (now === null) continue;
    if (now === "unknown" && !file.isRejected) continue;
    if (now === undefined || now === "unknown" || before !== null || (!file.isRejected && file.recent.has(now.line))) {
      undecided.push(file.path);
      continue;
    }
    const message = `${file.path} does not parse: ${firstLine(printable(now.message))}`;
    findings.push(finding("regression", message, { check, path: file.path, line: now.line }));
  }
  return {
    status: findings.length > 0 ? "failed" : required && undecided.length > 0 ? "not_run" : "passed",
    findings,
    not_checked: undecided.length > 0 ? [`The syntax of ${listed(undecided)}: no parser here could settle it.`] : [],
  };
}

/** Each file's answers, for the candidate and for the base. */
async function askParsers(
  { workspaces, candidate, signal }: CheckContext,
  files: readonly SuspectFile[],
): Promise<Map<SuspectFile, Answer[]>> {
  const answers = new Map<SuspectFile, Answer[]>();
  if (files.length === 0) return answers;
  const ask = async (workspace: Workspace): Promise<void> => {
    for (const [parser, group] of groupBy(files, (file) => file.parser)) {
      if (!parser) continue;
      const request = join(workspace.scratch, "texts.json");
      const texts = group.flatMap(({ path, text, oldText }) =>
        [text, oldText].map((given) => ({ path: join(workspace.root, path), text: given })),
      );
      writeFileSync(request, JSON.stringify(texts));
      let last = "";
      await workspace.run({
        argv: [...parser.command, request],
        cwd: folderOf(group[0]?.path ?? ""),
        reads: [HELPERS],
        timeoutMs: TIMEOUT_MS,
        onLine: (line) => (last = line || last),
        signal,
      });
      // There are none if the interpreter is missing, or was ended.
      const given = Answers.safeParse(jsonIn(last)).data ?? [];
      for (const [index, file] of given.length > 0 ? group.entries() : [])
        answers.set(file, given.slice(2 * index, 2 * index + 2));
    }
  };
  await workspaces.use("check", candidate.commit, ask).catch((error: unknown) => {
    if (!(error instanceof SetupError)) throw error;
  });
  signal.throwIfAborted();
  return answers;
}

import { relative, resolve } from "node:path";
import { symbolEdit } from "../../agents/symbol-edit.js";
import { Task } from "../../config/task-file.js";
import { readText } from "../../config/text-file.js";
import { UsageError } from "../../core/errors.js";
import type { Overrides } from "../../core/options.js";
import { HIDDEN } from "../../core/secrets/values.js";
import { listed } from "../../core/text.js";
import { withNewCode, withoutSymbol } from "../../languages/symbols/edits.js";
import type { CodeSymbol } from "../../languages/symbols/symbols.js";
import { blobsOf } from "../../scan/tree.js";
import { realPath } from "../../system/files.js";
import type { RunResult } from "../../views/result.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { draftContract } from "../contract/contract.js";
import { coverageByTests } from "../scan/coverage.js";
import type { ControlOptions } from "../session/person.js";
import { type OpenProject, openProject, portsFor } from "../session/project.js";
import { type Options, withSession } from "../session/session.js";
import { sourceFile, symbolLabel } from "../session/source-file.js";
import { startRun } from "./execute.js";

export interface ProposeOptions extends Options, Pick<ControlOptions, "by">, Pick<Overrides, "allowProtected"> {
  /** The folder of the repository that FILE is relative to. The default is the current one. */
  repository?: string;
  /** `FILE::SYMBOL`, where SYMBOL is `name` or `Class.method`, with `@LINE` after it if two have that name. */
  delete?: string;
  refactor?: string;
  /** The file that holds the new text of what is refactored, or that text itself. */
  newCode?: string | { text: string };
}

const MAX_CANDIDATES = 30;

/** Deletes or rewrites one symbol on a branch of its own, if its file's zone and the checks allow. */
export async function propose(options: ProposeOptions): Promise<RunResult> {
  const { intent, file, wanted, newCode } = requestOf(options);
  return withSession(options, async (session) => {
    const project = await openProject(session, options.repository ?? ".");
    const base = await commitWorkingTree(project.objectStore);
    const path = relative(project.checkout.root, realPath(resolve(options.repository ?? ".", file)));
    const { name, content } = await edited(project, base.commit, path, wanted, newCode);

    const title = `${intent === "delete" ? "Delete" : "Refactor"} ${name} in ${path}`;
    const task = Task.parse({ prompt: title, title, intent, allowed_files: [path], retry_budget: 1 });
    const drafted = await draftContract(session, project, {
      task,
      overrides: options,
      folder: "",
      base,
      agent: "symbol edit",
      advisory: false,
    });
    const contract = { ...drafted, targets: [path] };
    // Without coverage no file is GREEN, and some that should be RED are not.
    const { gaps } = await coverageByTests(
      session,
      project,
      contract,
      await blobsOf(project.objectStore.git, base.commit),
      () => options.onNotice?.("Running the tests with coverage, since no scan of this code is known."),
    );
    for (const gap of gaps) options.onNotice?.(`Coverage: ${gap}.`);
    return startRun(session, task, contract, (own) =>
      portsFor(own, project, contract, symbolEdit(project.repository, { path, content })),
    );
  });
}

function requestOf(options: ProposeOptions): {
  intent: "delete" | "refactor";
  file: string;
  wanted: string;
  newCode: string | null;
} {
  const usage = "Use --delete FILE::SYMBOL, or --refactor FILE::SYMBOL --new-code FILE.";
  const target = options.delete ?? options.refactor;
  if (target === undefined) throw new UsageError("there is nothing to propose", usage);
  if (options.delete !== undefined && (options.refactor ?? options.newCode) !== undefined)
    throw new UsageError("a delete takes no other edit", usage);
  if (options.delete === undefined && options.newCode === undefined)
    throw new UsageError("a refactor needs its new code", usage);
  const [, file, wanted] = /^(.+?)::(.+)$/.exec(target) ?? [];
  if (!file || !wanted)
    throw new UsageError(`"${target}" names no symbol`, "Write it as FILE::SYMBOL, such as src/cart.py::Cart.total.");
  const newCode =
    typeof options.newCode === "string"
      ? readText(options.newCode, "file of new code")
      : (options.newCode?.text ?? null);
  return { intent: newCode === null ? "delete" : "refactor", file, wanted: wanted.replaceAll("::", "."), newCode };
}

async function edited(
  project: OpenProject,
  commit: string,
  path: string,
  wanted: string,
  newCode: string | null,
): Promise<{ name: string; content: Buffer }> {
  const { language, encoding, text, symbolsOf } = await sourceFile(project, commit, path);
  const symbol = chosen(await symbolsOf(text), path, wanted);
  const result =
    newCode === null ? withoutSymbol(language, text, symbol) : await withNewCode(language, path, text, symbol, newCode);
  if (newCode !== null && !(await symbolsOf(result)).some(({ name }) => name === symbol.name)) {
    throw new UsageError(
      `the new code does not define ${symbol.name}`,
      "Give the whole definition, under the same name.",
    );
  }
  if (result.split(HIDDEN).length > text.split(HIDDEN).length)
    throw new UsageError(
      `the new code has ${HIDDEN} where a credential was hidden`,
      "Read the credential from the environment, or edit the file yourself and run `cbc verify`.",
    );
  const content = Buffer.from(result, encoding);
  if (content.toString(encoding) !== result)
    throw new UsageError(`${path} is not UTF-8, and cannot hold the new code's characters`, "Write them as escapes.");
  return { name: symbol.name, content };
}

function chosen(symbols: readonly CodeSymbol[], path: string, wanted: string): CodeSymbol {
  const [name, line] = wanted.split("@");
  const placed = symbols.filter((symbol) => line === undefined || symbol.line === Number(line));
  const exact = placed.filter((symbol) => symbol.name === name);
  const [match, ...others] = exact.length > 0 ? exact : placed.filter((symbol) => symbol.name.endsWith(`.${name}`));
  if (match && others.length === 0) return match;

  const spelt = (symbol: CodeSymbol): string => symbolLabel(symbol, symbols);
  if (match)
    throw new UsageError(
      `"${wanted}" is ambiguous in ${path}`,
      `Name one of: ${[match, ...others].map(spelt).join(", ")}.`,
    );
  const isNear = (symbol: CodeSymbol): number =>
    Number(symbol.name.toLowerCase().includes(name?.toLowerCase().slice(0, 4) ?? ""));
  const candidates = symbols.toSorted((a, b) => isNear(b) - isNear(a)).map(spelt);
  throw new UsageError(
    `${path} has no function, class or method "${wanted}"`,
    candidates.length > 0 ? `It has: ${listed(candidates, MAX_CANDIDATES)}.` : "It defines none at all.",
  );
}

// What an agent may ask for. Each input is strict and passed on key by key, so that none can loosen its own judging.
import { z } from "zod";
import { Intent } from "../../core/contract.js";
import { NotFoundError } from "../../core/errors.js";
import { isWithin, joinPath } from "../../core/paths.js";
import { excerpt, fenced, printable } from "../../core/text.js";
import { type Options, propose, scan, show, submit, verify } from "../../index.js";
import { redactedDiff } from "../../library/queries/diff.js";
import { RunResult } from "../../views/result.js";
import { summaryOf } from "../../views/summary.js";
import { plain } from "../progress.js";

export interface ToolCall {
  /** The operator's choices, and the call's own signal and listeners. */
  options: Options & { repository: string };
  base(): Promise<string>;
}

export interface Answer {
  text: string;
  value: Record<string, unknown>;
}

export interface McpTool {
  description: string;
  input: z.ZodObject;
  output?: z.ZodObject;
  isReadOnly: boolean;
  answer(input: unknown, call: ToolCall): Promise<Answer>;
}

const MAX_PATCH_CHARS = 40_000;

function tool<S extends z.ZodRawShape>(
  about: Pick<McpTool, "description" | "output" | "isReadOnly">,
  shape: S,
  answer: (input: z.infer<z.ZodObject<S>>, call: ToolCall) => Promise<Answer>,
): McpTool {
  const input = z.strictObject(shape);
  return { ...about, input, answer: (given, call) => answer(input.parse(given), call) };
}

/** Without the next commands, which are a person's. */
function told(result: RunResult, more = ""): Answer {
  return { text: summaryOf(result, plain, { withNext: false }) + more, value: result };
}

const extra = (description: string): z.ZodOptional<z.ZodBoolean> => z.boolean().optional().describe(description);

export const MCP_TOOLS: Record<string, McpTool> = {
  verify: tool(
    {
      description:
        "Judge the working tree, with its uncommitted files, by the project's own checks. Call it before you say that " +
        "work is done: only VERIFIED is a pass. Skipping, deleting or loosening a failing test is found out.",
      output: RunResult,
      isReadOnly: true,
    },
    {
      intent: Intent.optional().describe(
        "What the change claims. fix needs a test that goes from red to green, refactor the same behaviour, " +
          "and delete that no reference remains. The default, change, needs only that nothing breaks.",
      ),
      goal: z
        .string()
        .optional()
        .describe(
          "What the person asked for, in their words and with nothing of your change. " +
            "If the operator has named a challenger, it writes further tests from this.",
        ),
      coverage: extra("Also show the changed lines that no test runs."),
      mutation: extra("Also show small wrong edits of the changed lines that no test notices."),
      behaviour: extra("Also show inputs on which the old and the new code differ."),
    },
    async ({ intent, goal, coverage, mutation, behaviour }, { options, base }) =>
      told(
        await verify({
          ...options,
          base: await base(),
          intent,
          goal,
          // A false would turn off what the project requires.
          coverage: coverage || undefined,
          mutation: mutation || undefined,
          behaviour: behaviour || undefined,
        }),
      ),
  ),

  scan: tool(
    {
      description:
        "Rate source files GREEN, YELLOW or RED by complexity, coverage and churn, reddest first, and list unused " +
        "functions. A change to a RED or protected file always goes to a person.",
      isReadOnly: true,
    },
    {
      path: z.string().default("").describe("Only this file or folder, relative to the repository's root."),
      run_tests: z.boolean().default(true).describe("Measure coverage now. Otherwise use what an earlier scan left."),
      limit: z.int().min(1).max(1000).default(50).describe("The most files to list."),
    },
    async ({ path, run_tests, limit }, { options }) => {
      const map = await scan({ ...options, coverage: run_tests && [], onProgress: options.onNotice });
      const isAsked = (item: { path: string }): boolean => isWithin(joinPath(path), item.path);
      const files = map.files.filter(isAsked);
      if (files.length === 0 && map.files.length > 0)
        throw new NotFoundError(
          `no rated source file is at "${path}"`,
          "Give a path from the repository's root, or none.",
        );
      const value = {
        ...map,
        files: files.slice(0, limit),
        files_left_out: Math.max(0, files.length - limit),
        dead_functions: map.dead_functions.filter(isAsked).slice(0, limit),
      };
      return { text: JSON.stringify(value), value };
    },
  ),

  propose: tool(
    {
      description:
        "Delete one function, class or method, or rewrite it with the same behaviour. The edit is judged on a copy, " +
        "and goes to a branch of its own if the gate allows. The working tree is not changed.",
      output: RunResult,
      isReadOnly: false,
    },
    {
      action: z.enum(["delete", "refactor"]),
      symbol: z.string().describe("FILE::SYMBOL, relative to the repository's root, such as src/cart.py::Cart.total."),
      new_code: z.string().optional().describe("For refactor: the whole new definition, under the same name."),
    },
    async ({ action, symbol, new_code }, { options }) =>
      told(
        await propose({
          ...options,
          ...(action === "delete" ? { delete: symbol } : { refactor: symbol }),
          newCode: new_code === undefined ? undefined : { text: new_code },
        }),
      ),
  ),

  submit: tool(
    {
      description:
        "Queue a goal for another agent, starting from the files as they are now. It returns at once; " +
        "the task runs when the operator works the queue. Follow it with show.",
      output: RunResult,
      isReadOnly: false,
    },
    { goal: z.string().describe("What should change. A test must go from red to green to show it.") },
    async ({ goal }, { options }) => told(await submit({ ...options, goal })),
  ),

  show: tool(
    {
      description: "Show where a run of this project stands, with its evidence.",
      output: RunResult.extend({ patch: z.string().optional() }),
      isReadOnly: true,
    },
    { id: z.string().describe("A run's id or a task's, or the start of one."), patch: extra("Also give its patch.") },
    async ({ id, patch }, { options }) => {
      const result = await show(id, options);
      if (result.repository !== options.repository)
        throw new NotFoundError(`no run of this project has the id "${id}"`, "Give one that another tool returned.");
      if (!patch) return told(result);
      const diff = excerpt(printable((await redactedDiff(result.run_id, options)).toString()), MAX_PATCH_CHARS);
      // Claude Code shows its model the structured result alone.
      return { ...told(result, diff && `\n${fenced(diff, "diff")}\n`), value: { ...result, patch: diff } };
    },
  ),
};

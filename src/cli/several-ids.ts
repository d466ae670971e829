import { UsageError } from "../core/errors.js";
import { printable } from "../core/text.js";
import type { RunResult } from "../index.js";
import type { Paint } from "../views/style.js";
import type { Context } from "./context.js";
import { EXIT } from "./exit-codes.js";

type Outcome = RunResult | { id: string; error: { message: string; hint: string } };

interface Control {
  act: (id: string) => Promise<RunResult>;
  describe: (result: RunResult) => string;
  /** The commands to type next. */
  next?: (results: readonly RunResult[]) => string[];
  exitCodeOf?: (result: RunResult) => number;
}

/** Uses a control on each id in turn. Of several, one that is refused does not hold up the others. */
export async function forEachId(
  ids: readonly string[],
  flags: { config?: string; tree?: string; ifState?: string },
  { cbc, terminal, terminalOptions }: Context,
  { act, describe, next = () => [], exitCodeOf = () => EXIT.done }: Control,
): Promise<number> {
  const nextLines = (results: readonly RunResult[], paint: Paint): string[] =>
    next(results).map((command) => `Next: ${paint("cyan", command)}`);
  const [only = "", ...more] = ids;
  if (more.length === 0) {
    const result = await act(only);
    terminal.answer(result, (paint) => `${[printable(describe(result)), ...nextLines([result], paint)].join("\n")}\n`);
    return exitCodeOf(result);
  }
  if ((flags.tree ?? flags.ifState) !== undefined)
    throw new UsageError("--tree and --if-state are about one task", "Name one, or leave them out.");

  const outcomes: Outcome[] = [];
  for (const id of ids) {
    if (terminalOptions.signal?.aborted) break;
    try {
      outcomes.push(await act(id));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      outcomes.push({ id, error: { message: error.message, hint: error.hint } });
    }
  }
  // A later one may have let an earlier one go on.
  const results = await Promise.all(outcomes.map(async (one) => ("error" in one ? one : cbc.show(one.task_id, flags))));
  const describeOne = (one: Outcome): string =>
    "error" in one
      ? `${one.id}  error: ${one.error.message}\nhint: ${one.error.hint}`
      : `${one.run_id}  ${describe(one)}`;
  const done = results.flatMap((one) => ("error" in one ? [] : [one]));
  terminal.answer(
    { results },
    (paint) => `${[...results.map(describeOne).map(printable), ...nextLines(done, paint)].join("\n")}\n`,
  );
  if (results.length < ids.length) return EXIT.interrupted;
  return Math.max(...results.map((one) => ("error" in one ? EXIT.usage : exitCodeOf(one))));
}

import { UsageError } from "../core/errors.js";
import { printable } from "../core/text.js";
import type { RunResult } from "../index.js";
import type { Paint } from "../views/style.js";
import type { Context } from "./context.js";
import { EXIT } from "./exit-codes.js";

type Outcome = RunResult | { id: string; error: { message: string; hint: string } };

interface Control {
  act: (id: string) => Promise<RunResult>;
  describe: (result: RunResult, paint: Paint) => string;
  exitCodeOf?: (result: RunResult) => number;
}

/** Uses a control on each id in turn. Of several, one that is refused does not hold up the others. */
export async function forEachId(
  ids: readonly string[],
  flags: { tree?: string; ifState?: string },
  { terminal, terminalOptions }: Context,
  { act, describe, exitCodeOf = () => EXIT.done }: Control,
): Promise<number> {
  const [only = "", ...more] = ids;
  if (more.length === 0) {
    const result = await act(only);
    terminal.answer(result, (paint) => describe(result, paint));
    return exitCodeOf(result);
  }
  if ((flags.tree ?? flags.ifState) !== undefined)
    throw new UsageError("--tree and --if-state are about one task", "Name one, or leave them out.");

  const results: Outcome[] = [];
  for (const id of ids) {
    if (terminalOptions.signal?.aborted) break;
    try {
      results.push(await act(id));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      results.push({ id, error: { message: error.message, hint: error.hint } });
    }
  }
  const describeOne = (one: Outcome, paint: Paint): string =>
    "error" in one
      ? printable(`${one.id}  error: ${one.error.message}\nhint: ${one.error.hint}\n`)
      : `${paint("cyan", one.run_id)}  ${describe(one, paint)}`;
  terminal.answer({ results }, (paint) => results.map((one) => describeOne(one, paint)).join(""));
  if (results.length < ids.length) return EXIT.interrupted;
  return Math.max(...results.map((one) => ("error" in one ? EXIT.usage : exitCodeOf(one))));
}

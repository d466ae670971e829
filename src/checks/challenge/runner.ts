import type { ChallengeRequest, ChallengeRunner } from "../../core/ports/challenge.js";
import { withParseSession } from "../../languages/syntax/parse.js";
import { TestExecutor } from "../test-executor.js";
import type { ChallengeContext } from "./context.js";
import { sortTests } from "./on-base.js";
import { addTests, runOnChange } from "./on-change.js";

export function createChallengeRunner(
  ports: Omit<ChallengeContext, keyof ChallengeRequest | "executor">,
): ChallengeRunner {
  const within = <T>(request: ChallengeRequest, work: (context: ChallengeContext) => Promise<T>): Promise<T> =>
    withParseSession(request.signal, () =>
      work({ ...ports, ...request, executor: new TestExecutor({ ...ports, ...request }) }),
    );
  return {
    sort: (request) => within(request, sortTests),
    run: (request, ...rest) => within(request, (context) => runOnChange(context, ...rest)),
    add: (request, ...rest) => within(request, (context) => addTests(context, ...rest)),
  };
}

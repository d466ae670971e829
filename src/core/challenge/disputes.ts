// A builder may answer a failing challenge test with a reason, and leave the code as it is.
import { attemptBefore, type RunState, runsUpTo } from "../run/run-state.js";
import { failuresIn, isSameTest, type TestId } from "./facts.js";

export const DISPUTE = "CBC_DISPUTE:";

export interface Dispute extends TestId {
  reason: string;
}

/** What follows the mark, on each line of an agent's last message that starts with it. */
export function disputesSaidIn(lastMessage: string): string[] {
  const lines = lastMessage.matchAll(new RegExp(`^[ \\t*\`>-]*${DISPUTE}[*\`]*[ \\t]*(\\S.*)`, "gm"));
  return [...lines].map(([, said = ""]) => said.trim());
}

/** A line is about the test that it names. One that names none is about all that no other line names. */
export function disputesAmong(failing: readonly TestId[], lines: readonly string[]): Dispute[] {
  const ownTitle = ({ name }: TestId): string => name.split(" > ").at(-1) ?? name;
  const named = lines.map((line) => {
    const mentioned = failing.filter((test) => line.includes(ownTitle(test)));
    // "test_sum" is a part of "test_sum_of_none".
    const isPartOfOther = (test: TestId): boolean =>
      mentioned.some((other) => ownTitle(other) !== ownTitle(test) && ownTitle(other).includes(ownTitle(test)));
    return { line, tests: mentioned.filter((test) => !isPartOfOther(test)) };
  });
  return failing.flatMap((test) => {
    const said = named.find(({ tests }) => tests.includes(test)) ?? named.find(({ tests }) => tests.length === 0);
    return said ? { path: test.path, name: test.name, reason: said.line } : [];
  });
}

/** The builder's latest reason against this test, in any run of the task that had this goal. */
export function disputeOf(run: RunState, test: TestId): string | null {
  const runs = runsUpTo(run).filter(({ contract }) => contract.goal === run.contract.goal);
  return runs.flatMap(disputesIn).findLast((dispute) => isSameTest(dispute, test))?.reason ?? null;
}

/** A builder can only dispute a failure that it was shown. */
function disputesIn(run: RunState): Dispute[] {
  return run.attempts.flatMap(({ number, report }) =>
    disputesAmong(
      failuresIn(attemptBefore(run, number)?.challenge),
      report?.disputes?.map(({ reason }) => reason) ?? [],
    ),
  );
}

// What follows from which of a change's statements the tests ran.
import { groupBy, unique } from "../../../core/collections.js";
import type { Contract } from "../../../core/contract.js";
import { firstLine, listed, plural } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";

export interface StatementPlace {
  path: string;
  line: number;
  /** Null at the top level. */
  functionName: string | null;
}

const MAX_FINDINGS = 20;
const MAX_NAMED = 10;
const MAX_CONDITION_CHARS = 80;

/** One finding for each function. They are no proof of a bug, so they only keep the change from going through unseen. */
export function someNotRun(statements: readonly StatementPlace[]): Finding[] {
  const functions = [...groupBy(statements, ({ path, functionName }) => `${path} ${functionName}`).values()];
  const findings = functions.slice(0, MAX_FINDINGS).map((own) => {
    const lines = unique(own.map(({ line }) => `${line}`));
    const where = `line${lines.length > 1 ? "s" : ""} ${listed(lines, MAX_NAMED)}`;
    return finding("statement-not-run", `No passing test runs the change to ${own[0]?.functionName} at ${where}.`, {
      path: own[0]?.path,
      line: own[0]?.line,
      hint: "Add a test that reaches it.",
    });
  });
  const rest = functions.slice(MAX_FINDINGS).flat();
  const more = `No passing test runs the change to ${plural(functions.length - MAX_FINDINGS, "more function")}: ${named(rest)}.`;
  return rest.length > 0 ? [...findings, finding("statement-not-run", more)] : findings;
}

export function noneRun({ analysis }: Contract, statements: readonly StatementPlace[]): Finding[] {
  if (analysis.untested_change === "review") return someNotRun(statements);
  return [
    finding("statement-not-run", `No passing test runs any of the changed code. It is in ${named(statements)}.`, {
      effect: "unproven_author",
      path: statements[0]?.path,
      line: statements[0]?.line,
      hint: "Add a test that calls the real code, and reaches the changed lines.",
    }),
  ];
}

/** The tests pass without these, so nothing but this finding would tell a reviewer that they are gone. */
export function branchesDropped(branches: readonly (StatementPlace & { condition: string })[]): Finding[] {
  const functions = [...groupBy(branches, ({ path, functionName }) => `${path} ${functionName}`).values()];
  return functions.slice(0, MAX_FINDINGS).map((own) => {
    const conditions = listed(
      unique(own.map(({ condition }) => `\`${firstLine(condition, MAX_CONDITION_CHARS)}\``)),
      MAX_NAMED,
    );
    return finding("code-dropped", `${own[0]?.functionName} no longer has its branch for ${conditions}.`, {
      path: own[0]?.path,
      line: own[0]?.line,
      hint: "Put it back, unless the task asks for its removal.",
    });
  });
}

export function witnessesRunNothing(statements: readonly StatementPlace[]): Finding {
  return finding("no-witness", "The tests that went from red to green run none of the changed code.", {
    hint: `Add a test that calls the real ${named(statements)}, and fails without the change.`,
  });
}

function named(statements: readonly StatementPlace[]): string {
  const functions = groupBy(statements, ({ path, functionName }) => `${functionName} (${path}`);
  return listed(
    [...functions].map(([name, own]) => `${name}:${own[0]?.line})`),
    MAX_NAMED,
  );
}

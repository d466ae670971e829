import { isSource, kindOf } from "../../core/file-kind.js";
import { finding } from "../../core/verdict/finding.js";
import { parse } from "../../languages/syntax/parse.js";
import { suppressionsIn } from "../../languages/syntax/suppressions.js";
import type { BuiltInCheck, CheckContext, CheckResult } from "../check.js";
import { type DiagnosticWithCode, newDiagnostics } from "../lint/rules/compare.js";

const MAX_FINDINGS = 20;

/** New comments and attributes that silence a linter, a type checker or a coverage tool. */
export const suppressions: BuiltInCheck = { name: "suppressions", stage: "lint", enabled: () => true, run };

async function run(context: CheckContext): Promise<CheckResult> {
  const { contract, candidate, repository } = context;
  const suppressionsOf = async (commit: string, file: string | null, path: string): Promise<DiagnosticWithCode[]> => {
    const text = file !== null && isSource(path) ? await repository.read(commit, file) : null;
    const language = text === null ? null : context.languageWith("suppressions", path);
    if (!language || text === null) return [];
    const rows = text.split("\n");
    // A test passes wrong types on purpose, and `@ts-expect-error` is how it asserts that they are refused.
    return suppressionsIn(await parse(language, path, text), language.suppressions)
      .filter(({ directive }) => kindOf(path) !== "test" || !/^(@ts-expect-error|type: ?ignore\[)/.test(directive))
      .map(({ line, directive }) => ({ path, line, message: directive, code: rows[line - 1] ?? "" }));
  };
  const before: DiagnosticWithCode[] = [];
  const after: DiagnosticWithCode[] = [];
  for (const { path, old_path } of candidate.changes) {
    before.push(...(await suppressionsOf(contract.base, old_path, path)));
    after.push(...(await suppressionsOf(candidate.commit, path, path)));
  }
  const added = newDiagnostics(before, after);
  const limit = contract.analysis.max_suppressions;
  const isTooMany = limit !== null && added.length > limit;
  return {
    findings: added.slice(0, MAX_FINDINGS).map(({ path, line, message }) =>
      finding("suppression-added", `A new \`${message}\` keeps a tool from reporting on this code.`, {
        path,
        line,
        ...(isTooMany && {
          effect: "falsifies",
          hint: `The policy allows ${limit} in a change, and this one adds ${added.length}. Fix what the tool reports.`,
        }),
      }),
    ),
  };
}

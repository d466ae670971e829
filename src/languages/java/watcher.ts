import { type Wrapping, wrapped } from "../syntax/insertions.js";
import type { SyntaxNode } from "../syntax/node.js";
import { markOf, type WatchedFile, type Watcher, watchByRewriting } from "../watcher.js";
import { throwing } from "./edits.js";
import { isSwitchStatement, STATEMENT_LIST } from "./grammar.js";

export const watcher: Watcher = {
  watch: (files, command) => watchByRewriting(files, command, withMarks),
  missesLoading: true,
  failingAt: ({ root, statements }) =>
    wrapped(
      root.tree.text,
      statements.map((node) => precededBy(node, throwing("planted"))),
    ),
};

/** The calls go to a class at the end of the file, which needs nothing but the JDK. */
function withMarks({ root, statements }: WatchedFile, file: number, report: string): string {
  const name = `CbcRan${file}`;
  const calls = statements.map((node, at) => precededBy(node, `${name}.at(${at}, "${markOf(file, at)}\\n")`));
  return `${wrapped(root.tree.text, calls)}
final class ${name} {
  private static final boolean[] SEEN = new boolean[${statements.length}];
  private ${name}() {}
  static void at(int statement, java.lang.String mark) {
    if (SEEN[statement]) return;
    try (java.io.OutputStream out = new java.io.FileOutputStream(${JSON.stringify(report)}, true)) {
      SEEN[statement] = true;
      out.write(mark.getBytes("UTF-8"));
    } catch (java.io.IOException | java.lang.SecurityException unwritable) {
      return;
    }
  }
}
`;
}

function precededBy(statement: SyntaxNode, call: string): Wrapping {
  // Nothing may come before `super(...)` or `this(...)`.
  if (statement.type === "explicit_constructor_invocation") return { node: statement, before: "", after: ` ${call};` };
  let node = statement;
  while (node.parent && (node.role === "init" || node.parent.type === "labeled_statement")) node = node.parent;
  if (node.parent?.is(STATEMENT_LIST)) return { node, before: `${call}; ` };
  const choice = node.parent?.type === "switch_rule" ? node.parent.parent?.parent : undefined;
  const givesValue = choice && !isSwitchStatement(choice) && node.type === "expression_statement";
  return { node, before: `{ ${call}; ${givesValue ? "yield " : ""}`, after: " }" };
}

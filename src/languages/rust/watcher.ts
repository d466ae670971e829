// Rust's own coverage needs LLVM's tools, which few have installed, and builds every dependency again.
import { type Wrapping, wrapped } from "../syntax/insertions.js";
import { fromParent, type SyntaxNode } from "../syntax/node.js";
import { markOf, type WatchedFile, type Watcher, watchByRewriting } from "../watcher.js";
import { withAttributes } from "./outline.js";

/** Code that the compiler may have to run cannot write to a file. */
const isConstant = fromParent<boolean>((node, above = false) =>
  node.isA("function")
    ? node.children.some(({ type, text }) => type === "function_modifiers" && /\bconst\b/.test(text))
    : above || node.is(/^(const_item|static_item|const_block)$/),
);

export const watcher: Watcher = {
  watch: (files, command) => watchByRewriting(files, command, withMarks),
  missesLoading: true,
  failingAt: ({ root, statements }) =>
    wrapped(
      root.tree.text,
      statements.map((node) => precededBy(node, '{ if true { panic!("planted") } }')),
    ),
};

/** Each call is a block that needs nothing from around it, so it also works in a crate that does without `std`. */
function withMarks({ root, statements }: WatchedFile, file: number, report: string): string {
  const call = (mark: string): string =>
    `{ extern crate std as cbc;
      static SEEN: cbc::sync::atomic::AtomicBool = cbc::sync::atomic::AtomicBool::new(false);
      if !SEEN.swap(true, cbc::sync::atomic::Ordering::Relaxed) {
        let report = cbc::fs::OpenOptions::new().append(true).open(${JSON.stringify(report)});
        let _ = report.map(|mut file| cbc::io::Write::write_all(&mut file, b"${mark}\\n")); } }`.replace(/\n */g, " ");
  const calls = statements.flatMap((node, at) => (isConstant(node) ? [] : precededBy(node, call(markOf(file, at)))));
  return wrapped(root.tree.text, calls);
}

function precededBy(node: SyntaxNode, block: string): Wrapping {
  if (node.parent?.type !== "block") return { node, before: `{ ${block}; `, after: " }" };
  // The attributes before it now belong to the call, which a `cfg` must leave out with the statement.
  const attributes = withAttributes(node).slice(0, -1);
  return { node, before: `${block}; ${attributes.map(({ text }) => `${text.replace(/\s*\n\s*/g, " ")} `).join("")}` };
}

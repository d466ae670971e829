import { encloses, type TestSource } from "../../core/outline.js";
import { fingerprintOf } from "../syntax/fingerprint.js";
import { isDocstring } from "../syntax/literals.js";
import type { SyntaxNode } from "../syntax/node.js";
import type { Source } from "./outline.js";

/** Whether a file differs only by tests with new names, none of which runs anything as the file loads. */
export function onlyGainsTests(before: Source, after: Source): boolean {
  const oldTitles = new Set(before.tests.map(({ titles }) => titles.at(-1)));
  const added = after.tests.filter(({ titles }) => !oldTitles.has(titles.at(-1)));
  const calls = after.root.all("call");
  const isInert = ({ handles, ...test }: TestSource): boolean =>
    handles !== undefined &&
    calls.every((call) => !encloses(test, call) || encloses(handles.body, call) || encloses(call, handles.body));
  const isAdded = (node: SyntaxNode): boolean => added.some((test) => encloses(test, node));
  return (
    added.every(isInert) &&
    fingerprintOf(after.root, isAdded) === fingerprintOf(before.root) &&
    commentsIn(after, isAdded) === commentsIn(before, () => false)
  );
}

/** A comment or a docstring may hold a doctest, or a runner's setting. One above omitted code goes with it. */
function commentsIn({ root }: Source, omits: (node: SyntaxNode) => boolean): string {
  const isOmitted = (comment: SyntaxNode): boolean => {
    let node = comment;
    while (node.isComment && node.next) node = node.next;
    return omits(node);
  };
  const comments = root.tree.nodes.filter((node) => (node.isComment || isDocstring(node)) && !isOmitted(node));
  return comments.map(({ text }) => text).join("\n");
}

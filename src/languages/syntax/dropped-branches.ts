// The branches that a change takes out of functions which stay, and puts nowhere else.
import { groupBy } from "../../core/collections.js";
import type { FileVersions } from "./changed-statements.js";
import { complexityOf, nameOfFunction, outermostFunction } from "./complexity.js";
import { fingerprintOf } from "./fingerprint.js";
import type { SyntaxNode } from "./node.js";

export interface DroppedBranch {
  /** In the old version. */
  condition: SyntaxNode;
  /** The new version of the function that held it. */
  owner: SyntaxNode;
  functionName: string;
}

interface Decision {
  node: SyntaxNode;
  condition: SyntaxNode;
  functionName: string | null;
}

/** Each is compared with every new decision. A change that removes more gets a review for its size. */
const MAX_COMPARED = 200;

/** One list for each file. A branch that moved, was reworded or became an entry of a table is not dropped. */
export function droppedBranches(files: readonly FileVersions[]): DroppedBranch[][] {
  const sides = files.map(({ before, after, isIgnored }) => {
    const [old, now] = [decisionsIn(before, isIgnored), decisionsIn(after, isIgnored)];
    return { gone: without(old, now), added: without(now, old), owners: functionsByName(after) };
  });
  if (sides.every(({ gone }) => gone.length === 0)) return files.map(() => []);
  const added = sides.flatMap((side) => side.added);
  const shapes = new Set(added.map(shapeOf));
  const wordings = added.map(({ condition }) => new Set(wordsOf(condition)));
  const constants = (side: "before" | "after"): Map<string, SyntaxNode[]> =>
    groupBy(
      files.flatMap((file) => constantsOf(file[side])),
      ({ text }) => text,
    );
  const [had, has] = [constants("before"), constants("after")];

  function livesOn(decision: Decision): boolean {
    const [words, own] = [wordsOf(decision.condition), constantsOf(decision.condition)];
    return (
      shapes.has(shapeOf(decision)) ||
      wordings.some((wording) => 2 * words.filter((word) => wording.has(word)).length >= words.length) ||
      (own.length > 0 && own.every(({ text }) => (has.get(text)?.length ?? 0) >= (had.get(text)?.length ?? 0)))
    );
  }

  return sides.map(({ gone, owners }) =>
    gone.slice(0, MAX_COMPARED).flatMap((decision) => {
      const { node, condition, functionName } = decision;
      const owner = owners.get(functionName);
      return functionName &&
        owner &&
        node.isA("conditional") &&
        !livesOn(decision) &&
        !isRenamed(decision, owner, added)
        ? [{ condition, owner, functionName }]
        : [];
    }),
  );
}

function decisionsIn(root: SyntaxNode | null, isIgnored: FileVersions["isIgnored"]): Decision[] {
  return (root?.all("branch") ?? []).flatMap((node) => {
    const owner = outermostFunction(node);
    const condition = conditionOf(node);
    if (!owner || !condition || [owner, ...owner.ancestors].some(isIgnored)) return [];
    return [{ node, condition, functionName: nameOfFunction(owner) }];
  });
}

function conditionOf(branch: SyntaxNode): SyntaxNode | undefined {
  if (branch.isA("conditional")) {
    const afterIf = branch.children.find(({ previousToken }) => previousToken?.type === "if");
    return branch.field("condition") ?? afterIf ?? branch.children[0];
  }
  // An operator such as `&&` decides on what stands before it. In a chain, the earlier operators stand for the rest.
  const operand = branch.isNamed ? branch.children[0] : branch.previousCode;
  return operand?.isA("chain") ? operand.children.at(-1) : operand;
}

function without(decisions: readonly Decision[], others: readonly Decision[]): Decision[] {
  const keyOf = ({ functionName, condition }: Decision): string => `${functionName} ${fingerprintOf(condition)}`;
  const unpaired = groupBy(others, keyOf);
  return decisions.filter((decision) => !unpaired.get(keyOf(decision))?.pop());
}

function functionsByName(root: SyntaxNode | null): Map<string | null, SyntaxNode> {
  const outermost = root ? complexityOf(root).outermost : [];
  return new Map(outermost.map((node) => [nameOfFunction(node), node]));
}

/** Whether the function asks the same of another variable, and no longer has the old one. */
function isRenamed({ condition, functionName }: Decision, owner: SyntaxNode, added: readonly Decision[]): boolean {
  const isAlike = (other: Decision): boolean =>
    other.functionName === functionName && withoutNames(other.condition) === withoutNames(condition);
  const [variable = ""] = wordsOf(condition);
  return added.some(isAlike) && !wordsOf(owner).includes(variable);
}

function shapeOf({ node, condition }: Decision): string {
  return [condition, node.field("consequence") ?? []].flat().map(withoutNames).join(" ");
}

/** What stays the same when variables get other names. */
function withoutNames(node: SyntaxNode): string {
  return fingerprintOf(node, ({ type }) => type === "identifier");
}

function wordsOf(condition: SyntaxNode): string[] {
  return condition
    .walk()
    .flatMap((node) => (node.isNamed && node.children.length === 0 && /\w/.test(node.text) ? node.text : []));
}

function constantsOf(node: SyntaxNode | null): SyntaxNode[] {
  return node?.all("string", "number").filter(({ isNamed }) => isNamed) ?? [];
}

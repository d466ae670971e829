// Which statements of a change a test has to run, to have run the change.
import { diffArrays } from "diff";
import { groupBy, unique } from "../../core/collections.js";
import { nameOfFunction, outermostFunction } from "./complexity.js";
import { fingerprintOf } from "./fingerprint.js";
import { enclosing, fromParent, type SyntaxNode } from "./node.js";
import { statementNodes } from "./statements.js";

export interface FileVersions {
  before: SyntaxNode | null;
  after: SyntaxNode | null;
  /** Whether a node is no part of the code that ships and runs: a type, or a test. */
  isIgnored(node: SyntaxNode): boolean;
}

export interface ChangedStatement {
  /** In the new version. For a statement that was removed, the one that now stands in its place. */
  node: SyntaxNode;
  /** Null at the top level. */
  functionName: string | null;
}

interface Unit {
  node: SyntaxNode;
  /** The outermost function around it. */
  owner: SyntaxNode | undefined;
  key: string;
}

/** Past this many edits of one file, finding the fewest would take long, and all its statements count as changed. */
const MAX_EDITS = 2000;
const IMPORT_OR_EXPORT =
  /^(__all__ *\+?=|module\.exports *= *(\{[\s\w,]*\}|\w+);?$|(module\.)?exports\.\w+ *= *\w+;?$|(const|let|var) [^=]+= *require\()/;

const functionAround = enclosing("function");
const statementAround = enclosing("statement");

/** One list for each file, in the order of its text. A function that only moved, or got another name, has none. */
export function changedStatements(files: readonly FileVersions[]): ChangedStatement[][] {
  const sides = files.map(({ before, after, isIgnored }) => ({
    before: readUnits(before, isIgnored),
    after: readUnits(after, isIgnored),
  }));
  const same = unchangedFunctions(sides);
  return sides.map(({ before, after }) => {
    const differing = ({ units }: FileUnits): Unit[] => units.filter(({ owner }) => !owner || !same.has(owner));
    const units = differing(after);
    const changed = changedAmong(differing(before), units);
    // Where a function differs and none of its statements does, its signature has changed.
    for (const [owner, own] of groupBy(units, (unit) => unit.owner))
      if (owner && own[0] && !own.some(({ node }) => changed.has(node))) changed.add(own[0].node);
    return units
      .filter(({ node, owner }) => changed.has(node) && (owner || countsAtTopLevel(node)))
      .map(({ node, owner }) => ({ node, functionName: owner ? functionNameOf(node) : null }));
  });
}

interface FileUnits {
  units: Unit[];
  /** The outermost functions. A fingerprint leaves out the name. */
  functions: { node: SyntaxNode; name: string; print: string }[];
}

function readUnits(root: SyntaxNode | null, isIgnored: FileVersions["isIgnored"]): FileUnits {
  const isInsideIgnored = fromParent<boolean>((node, above) => above === true || isIgnored(node));
  const isOmitted = (node: SyntaxNode): boolean =>
    isIgnored(node) ||
    node.isA("annotation") ||
    (!node.isNamed && node.next?.isA("annotation") === true && node.is(/^(:|->)$/));
  // The first part of a `for` or an `if` belongs to that statement.
  const nodes = (root ? statementNodes(root) : []).filter(
    (node) => !isInsideIgnored(node) && !/^(initializer|condition|update|communication)$/.test(node.role ?? ""),
  );
  const statements = new Set(nodes);
  const isBody = (node: SyntaxNode): boolean =>
    statements.has(node) || (node.isA("block") && ![node, ...node.children].some((part) => part.isA("case")));
  const units = nodes.map((node): Unit => {
    const owner = outermostFunction(node);
    const own = fingerprintOf(node, (inner) => isOmitted(inner) || (inner !== node && isBody(inner)));
    return { node, owner, key: `${owner ? nameOfFunction(owner) : ""} ${own}` };
  });
  const functions = unique(units.flatMap(({ owner }) => owner ?? [])).map((node) => ({
    node,
    name: nameOfFunction(node) ?? "",
    print: fingerprintOf(node, (inner) => isOmitted(inner) || (inner.parent === node && inner.role === "name")),
  }));
  return { units, functions };
}

/** Both versions of each function that is as it was: under its name, or under a new one while the old one is gone. */
function unchangedFunctions(sides: readonly Record<"before" | "after", FileUnits>[]): Set<SyntaxNode> {
  type Functions = FileUnits["functions"];
  const same = new Set<SyntaxNode>();
  const pair = (olds: Functions, news: Functions, keyOf: (found: Functions[number]) => string): void => {
    const unpaired = groupBy(olds.filter(({ node }) => !same.has(node)).reverse(), keyOf);
    for (const found of news.filter(({ node }) => !same.has(node))) {
      const old = unpaired.get(keyOf(found))?.pop();
      if (old) same.add(old.node).add(found.node);
    }
  };
  for (const { before, after } of sides)
    pair(before.functions, after.functions, ({ name, print }) => `${name} ${print}`);

  const onlyIn = (one: FileUnits, other: FileUnits): Functions => {
    const names = new Set(other.functions.filter(({ node }) => !same.has(node)).map(({ name }) => name));
    return one.functions.filter(({ name }) => !names.has(name));
  };
  const [gone, come] = [
    sides.flatMap(({ before, after }) => onlyIn(before, after)),
    sides.flatMap(({ before, after }) => onlyIn(after, before)),
  ];
  pair(gone, come, ({ print }) => print);
  return same;
}

function changedAmong(from: readonly Unit[], to: readonly Unit[]): Set<SyntaxNode> {
  const keysOf = (units: readonly Unit[]): string[] => units.map(({ key }) => key);
  const runs = diffArrays(keysOf(from), keysOf(to), { maxEditLength: MAX_EDITS });
  if (!runs) return new Set(to.map(({ node }) => node));

  const changed = new Set<SyntaxNode>();
  const kept = new Map<SyntaxNode, SyntaxNode>();
  const gone: Unit[] = [];
  let [old, now] = [0, 0];
  for (const [at, { added, removed, count }] of runs.entries()) {
    const [olds, news] = [from.slice(old, added ? old : old + count), to.slice(now, removed ? now : now + count)];
    if (added) for (const { node } of news) changed.add(node);
    // Where new statements take the place of these, they stand for them.
    else if (removed) gone.push(...(runs[at + 1]?.added ? [] : olds));
    else for (const [index, { node }] of olds.entries()) kept.set(node, news[index]?.node ?? node);
    [old, now] = [old + olds.length, now + news.length];
  }

  // A statement that went into or out of a block that stays now runs under other conditions.
  for (const [before, after] of kept) {
    const [was, is] = [statementAround(before), statementAround(after)];
    const isWrapped = (is && changed.has(is)) || (was && !kept.has(was));
    if (!isWrapped && outermostFunction(after) && (was && kept.get(was)) !== is) changed.add(after);
  }
  const survivors = groupBy([...kept.keys()], ({ parent }) => parent);
  for (const { node, owner } of gone) {
    const siblings = survivors.get(node.parent) ?? [];
    const around = statementAround(node);
    const place =
      siblings.find(({ start }) => start > node.start) ??
      siblings.at(-1) ??
      (around && functionAround(around) === functionAround(node) ? around : undefined);
    const stayed = owner && place && kept.get(place);
    if (stayed) changed.add(stayed);
  }
  return changed;
}

/** To define a function is not to run its body, and a list of imports or exports runs nothing. */
function countsAtTopLevel(node: SyntaxNode): boolean {
  const defines = node.all("function").some((inner) => statementNodes(inner).length > 0);
  return !defines && !IMPORT_OR_EXPORT.test(node.text);
}

function functionNameOf(node: SyntaxNode): string {
  for (let holder = functionAround(node); holder; holder = functionAround(holder)) {
    const name = nameOfFunction(holder);
    if (name) return name;
  }
  return "an anonymous function";
}

import type { Import, TestSource } from "../../core/outline.js";
import type { SyntaxNode } from "../syntax/node.js";

export interface FoundTest {
  /** The test, with its decorators or attributes. */
  nodes: SyntaxNode[];
  titles: string[];
  titlePattern?: TestSource["titlePattern"];
  /** The node of its name or title. */
  name: SyntaxNode;
  /** Absent if a copy could not be put after it. */
  body?: SyntaxNode;
  inverted: boolean;
}

export interface FoundAssertion {
  /** The two sides of an exact comparison. */
  sides?: [SyntaxNode[], SyntaxNode[]];
  negated?: boolean;
  /** Its own code, where the node goes on to hold other assertions. */
  own?: readonly SyntaxNode[];
}

/** How one language writes tests, assertions, declarations and imports. */
export interface OutlineReader {
  tests(root: SyntaxNode): FoundTest[];
  /** Null unless this very node is an assertion. */
  assertion(node: SyntaxNode): FoundAssertion | null;
  /** The name nodes that this very node declares. */
  declared(node: SyntaxNode): SyntaxNode[];
  imports(root: SyntaxNode): Import[];
  /** The types of node that hold a function's code, where those are not just the functions. */
  bodies?: RegExp;
  /** Whether a node is gone by the time the code runs. */
  isErased?(node: SyntaxNode): boolean;
  /** The items of a shipped file that only a test build has, each with its attributes. */
  inlineTests?(root: SyntaxNode): SyntaxNode[][];
  /** The units in which a statement beside the tests can be removed. Without this, it is one. */
  unitsOf?(statement: SyntaxNode): SyntaxNode[][];
  /** The function in a test file that decides how the tests are run. */
  testMain?(root: SyntaxNode): SyntaxNode | undefined;
  /** The test files of one folder see each other's definitions. */
  sharesFolder?: boolean;
}

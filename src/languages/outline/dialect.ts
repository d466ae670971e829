import type { Import } from "../../core/outline.js";
import type { Syntax } from "./tree.js";

export interface FoundTest {
  /** The test, with its decorators or attributes. */
  nodes: Syntax[];
  titles: string[];
  titlePattern?: RegExp;
  /** The node of its name or title. */
  name: Syntax;
  /** Absent if a copy could not be put after it. */
  body?: Syntax;
  inverted: boolean;
}

export interface FoundAssertion {
  /** The two sides of an exact comparison. */
  sides?: [Syntax[], Syntax[]];
  negated?: boolean;
}

/** How one language writes the things that an outline holds. */
export interface Dialect {
  tests(root: Syntax): FoundTest[];
  /** Null unless this very node is an assertion. */
  assertion(node: Syntax): FoundAssertion | null;
  /** The name nodes that this very node declares. */
  declared(node: Syntax): Syntax[];
  imports(root: Syntax): Import[];
  /** The types of node that hold a function's code. */
  functions: RegExp;
  /** Whether a node is gone by the time the code runs. */
  isErased?(node: Syntax): boolean;
}

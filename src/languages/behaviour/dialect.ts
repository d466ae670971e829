import type { Located, Outline } from "../../core/behaviour/outline.js";
import type { Shape } from "../../core/behaviour/shape.js";
import type { Reference, Value } from "../../core/behaviour/value.js";

/** How a reference is written: by its name for a reader, or as a look-up for the harness. */
export type Naming = (reference: Reference) => string;

/** What a type's text needs from the rest of the project. */
export interface TypeScope {
  shapeOf(type: string | null): Shape;
  /** The shape of a type that the project defines, or undefined. */
  named(name: string): Shape | undefined;
}

/** All that the behaviour diff knows of one language. */
export interface Dialect {
  name: "python" | "javascript";
  hasLongIntegers: boolean;
  /** The word for null. */
  nothing: string;
  /** Whether arguments can be passed by name. If not, a skipped one is `undefined`. */
  hasNamedArguments: boolean;
  /** Names that show, where code uses them, that it minds the sign of zero. */
  signOfZero: readonly string[];
  outline(path: string, text: string): Promise<Outline>;
  shapeOf(type: string, scope: TypeScope): Shape;
  /** Source text that makes the value. */
  spell(value: Value, naming: Naming): string;
  /** The text of a module that records the calls of these definitions. */
  recording(path: string, text: string, definitions: readonly Located[]): Promise<string>;
  /** The text of a module that the harness can see into: its private names and, if `isWatched`, the lines that run. */
  exposed(outline: Outline, text: string, isWatched: boolean): Promise<string>;
}

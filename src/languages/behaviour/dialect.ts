import type { Located, ModuleOutline } from "../../core/behaviour/outline.js";
import type { Shape } from "../../core/behaviour/shape.js";
import type { InputValue, Reference } from "../../core/behaviour/value.js";
import { Check } from "../../core/contract.js";
import type { Command, Workspace } from "../../core/ports/workspace.js";

/** How a reference is written: by its name for a reader, or as a look-up for the harness. */
export type Naming = (reference: Reference) => string;

/** What a type's text needs from the rest of the project. */
export interface TypeScope {
  shapeOf(type: string | null): Shape;
  /** The shape of a type that the project defines, or undefined. */
  named(name: string): Shape | undefined;
}

export interface TestPlace {
  /** Where the test is to go. */
  path: string;
  /** The folder that the tests run in. */
  cwd: string;
  /** What the project's test runner needs imported, if not the usual. */
  testImports?: readonly string[];
}

export type TestImport = readonly [module: string, names: string];

/** Where a check's code is run. */
export interface RunSite {
  check: Check;
  project: { files: readonly string[] };
  workspace: Workspace;
}

/** All that the behaviour diff knows of one language. */
export interface Dialect {
  /** For messages. */
  name: string;
  hasLongIntegers: boolean;
  /** The word for null. */
  nothing: string;
  /** Whether arguments can be passed by name. If not, a skipped one is `undefined`. */
  hasNamedArguments: boolean;
  /** Code that uses one of these names may depend on the sign of zero. */
  signOfZero: readonly string[];
  /** Whether the type of a rest parameter is that of each item, and not of their list. */
  typesEachRestItem: boolean;
  /** What goes before a class to make an instance, and before a new variable. */
  keywords: { new: string; variable: string };
  setter(receiver: string, member: string, value: string): string;
  /** Adds the values that a type accepts without naming them. */
  withSubtypes?(shape: Shape): Shape;
  outline(path: string, text: string): Promise<ModuleOutline>;
  shapeOf(type: string, scope: TypeScope): Shape;
  /** Source text that makes the value. */
  spell(value: InputValue, naming: Naming): string;
  /** The text of a module that records the calls of these definitions. */
  recording(path: string, text: string, definitions: readonly Located[]): Promise<string>;
  /** The text of a module that the harness can see into: its private names and, if `isWatched`, the lines that run. */
  exposed(outline: ModuleOutline, text: string, isWatched: boolean): Promise<string>;
  /** The variables under which a process finds the project's code, and our recorder. */
  helperEnv(site: RunSite): Record<string, string>;
  /** Starts the harness, which takes its batches from the folder `mailbox`. `job` is added to what it is told there. */
  harness(site: RunSite, mailbox: string): Pick<Command, "argv" | "env" | "reads"> & { job?: object };
  /** Where a regression test for a function of `subject` goes if nobody says. */
  testPath(word: string, subject: string, cwd: string): string;
  /** The lines of a test that makes these calls. */
  testLines(imports: readonly TestImport[], calls: readonly string[], place: TestPlace): string[];
  assertNotFalse(call: string): string;
  /** The module name by which CrossHair knows a file. Absent where CrossHair cannot read the language. */
  crossHairModule?(cwd: string, path: string): string;
}

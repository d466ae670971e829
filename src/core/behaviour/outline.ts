import { memoisedByIdentity } from "../memoised.js";
export interface Constants {
  numbers: readonly number[];
  strings: readonly string[];
}

export interface Parameter {
  name: string;
  passing: "position" | "name" | "rest" | "named-rest";
  optional: boolean;
  /** As written, in the language's own syntax. */
  type: string | null;
  /** The type that its default, or the way the body uses it, suggests. */
  guess: string | null;
}

/** A way to use an object. The call of a returned function has no name. */
export interface Member {
  name: string;
  access: "call" | "get" | "set";
  parameters: Parameter[];
  returns: string | null;
  fingerprint: string;
  decorators?: string[];
}

/** The first and the last line, counted from 1. */
export type LineRange = readonly [number, number];

/** A name at the top of a module. `Class.method` is a static method, and `MODULE_CODE` is every unnamed statement. */
export interface OutlinedDefinition {
  name: string;
  kind: "function" | "class" | "value" | "import" | "type";
  isPublic: boolean;
  /** Its syntax, without comments and layout. */
  fingerprint: string;
  /** Every identifier in it. */
  uses: ReadonlySet<string>;
  constants: Constants;
  span: LineRange;
  /** Of a function, or of a class's constructor. Null where a class inherits it. */
  parameters: Parameter[] | null;
  returns: string | null;
  /** The public members of a class's instances, or of what a function returns. */
  members: Member[];
  decorators?: string[];
  /** A variable that functions may change, as opposed to a constant. */
  isState?: boolean;
  bases: string[];
  /** The fields of a class's instances, and what each starts as. A private one starts as null. */
  fields: ReadonlyMap<string, string | null>;
  /** The type that this name stands for, in the language's own syntax. */
  alias: string | null;
  /** The members of an enumeration. */
  choices: string[];
}

export interface ModuleOutline {
  path: string;
  definitions: ReadonlyMap<string, OutlinedDefinition>;
  /** The statements inside functions, each before those that it holds. */
  statements: readonly LineRange[];
}

export interface Located {
  path: string;
  definition: OutlinedDefinition;
}

export const MODULE_CODE = "(module)";
/** What runs only when the file is started as a program. */
export const MAIN_CODE = "(main)";

export const idOf = ({ path, definition }: Located): string => `${path}::${definition.name}`;

export function isCallable({ kind }: OutlinedDefinition): boolean {
  return kind === "function" || kind === "class";
}

export function definitionsIn({ path, definitions }: ModuleOutline): Located[] {
  return [...definitions.values()].map((definition) => ({ path, definition }));
}

export function isInside([first, last]: LineRange, line: number): boolean {
  return first <= line && line <= last;
}

/** The first line of the innermost statement that holds a line. */
export function statementAt(outline: ModuleOutline, line: number): number | undefined {
  return firstLinesOf(outline.statements)[line];
}

const firstLinesOf = memoisedByIdentity((statements: readonly LineRange[]): number[] => {
  const firsts: number[] = [];
  const open: LineRange[] = [];
  for (let line = 0, next = 0; next < statements.length || open.length > 0; line++) {
    for (let span = statements[next]; span && span[0] <= line; span = statements[++next]) open.push(span);
    while ((open.at(-1)?.[1] ?? line) < line) open.pop();
    const [first] = open.at(-1) ?? [];
    if (first !== undefined) firsts[line] = first;
  }
  return firsts;
});

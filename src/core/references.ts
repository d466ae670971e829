// What one source file defines and uses, in the same terms for every language.

/** A chain of names, such as `stock.Bin().put`, with local variables already replaced by what they stand for. */
export interface NameChain {
  /**
   * The module as an import spells it, with `*` for each computed part. `HERE` is the file's own top level, and null a
   * value of unknown origin.
   */
  from: string | null;
  names: readonly string[];
}

export const HERE = "";
/** Stands in a chain for a call. Calling a class gives an instance, which has the members of the class. */
export const CALL = "()";
export const UNKNOWN: NameChain = { from: null, names: [] };

/** The file as its importers see it. */
export const OWN_EXPORTS: NameChain = { from: "<self>", names: [] };
/** A literal, or anything else whose members are the language's own. */
export const BUILT_IN: NameChain = { from: "<built-in>", names: [] };

export function extended(chain: NameChain, ...names: readonly string[]): NameChain {
  return { from: chain.from, names: [...chain.names, ...names] };
}

/** The chain without its last name. */
export function holderOf({ from, names }: NameChain): NameChain {
  return { from, names: names.slice(0, -1) };
}

export interface ModuleDefinition {
  name: string;
  /** An `object` is any other holder of members: an object literal, an enum or a namespace. */
  kind: "function" | "class" | "object" | "value" | "import";
  line: number;
  /** What a value or an import stands for, or what a function is declared to return. */
  value: NameChain;
  members: ModuleDefinition[];
  bases: NameChain[];
  /** A decorator may have handed it to a framework. */
  registered: boolean;
  /** The text of a function's or class's body, by which it is known under another name. */
  body?: string;
  /** Absent where a decorator may have changed it. A class has one if its constructor is made from its fields. */
  signature?: Signature;
}

export interface Signature {
  /** Without a method's receiver. */
  parameters: { name: string; isRequired: boolean; passedBy: "position" | "keyword" | "either" }[];
  takesMorePositions: boolean;
  takesMoreKeywords: boolean;
}

export interface Call {
  positions: number;
  keywords: string[];
}

export interface Use {
  chain: NameChain;
  line: number;
  /** For a lookup by string: the name that is sought in `chain`, with `*` for each part that is computed. */
  lookup?: string;
  /** Absent where the value is read. A `declaration` only defines or exports the name, and a `local` stands for the chain. */
  role?: "import" | "declaration" | "write" | "type" | "local";
  /** The code around it expects that it may be absent, as in a `try`. */
  isGuarded?: boolean;
  isInFunction?: boolean;
  /** Set where it is called, and each argument can be counted. */
  call?: Call;
}

export interface Module {
  definitions: ModuleDefinition[];
  /** Null where every definition can be imported, as in Python. */
  exports: Map<string, NameChain> | null;
  /** The modules all of whose names it takes over. */
  stars: string[];
  /** The names in `__all__`. */
  advertised: string[];
  /** The names of functions and classes that are defined inside others. */
  nested: string[];
  uses: Use[];
  strings: { text: string; line: number }[];
  /** Handlers that have no name but their route, such as `get /users`. */
  routes: string[];
  /** It may have names that are not listed here: it makes them as it runs, or was not parsed whole. */
  isOpen: boolean;
  hasSyntaxError?: boolean;
}

/** What the search must know of a file's language. */
export interface ModuleRules {
  /** Whether any version of the language, or any host that runs it, defines this name. */
  mayBeGlobal(name: string): Promise<boolean>;
  /** A missing attribute or argument throws, and no host adds globals of its own. */
  isStrict: boolean;
  /** The files in which a compiler rejects a call that does not fit. */
  typedFiles?: RegExp;
  constructorName: string;
  /** Set where strings name code, as in `shop.cli:main`, and imports have dots for slashes: the extension of a module. */
  dottedExtension?: string;
  /** Whether the file stands for its folder, whose modules are then its members. It need not exist. */
  isPackage?(file: string): boolean;
}

/** The modules of one commit. */
export interface Program {
  /** Of every language that is read. */
  rules: readonly ModuleRules[];
  rulesOf(file: string): ModuleRules | undefined;
  /** Null for a file that is absent, or in a language that is not read. */
  module(file: string): Promise<Module | null>;
  /** The file that an import in `importer` names, or null if it is not in the repository. */
  locate(importer: string, specifier: string): Promise<string | null>;
}

export function emptyModule(exports: Module["exports"]): Module {
  return {
    definitions: [],
    exports,
    stars: [],
    advertised: [],
    nested: [],
    uses: [],
    strings: [],
    routes: [],
    isOpen: false,
  };
}

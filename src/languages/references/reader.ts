import type { Module, ModuleRules, Program } from "../../core/references.js";
import type { SyntaxNode } from "../syntax/node.js";

/** A place that still uses what a change removed, or that may. */
export interface DanglingReference {
  path: string;
  line: number | null;
  subject: string;
  /** Why it is only a possible use, or null for a certain one. */
  doubt: string | null;
}

/** The files of one commit. */
export interface Sources {
  files: ReadonlySet<string>;
  read(path: string): Promise<string | null>;
}

export interface DependencyRules {
  /** The package that an import needs, or null for the standard library and for what names no package. */
  packageOf(specifier: string): string | null;
  /** The folder for which a file lists dependencies, or null if it is no manifest. */
  scopeOf(path: string): string | null;
  /** The packages that a manifest names. It may give other words too. */
  declaredIn(text: string): string[];
  provides(declared: string, imported: string): boolean;
}

export interface ReferenceReader extends ModuleRules {
  read(root: SyntaxNode): Module;
  locator(sources: Sources): Program["locate"];
  /** The files through which code outside the repository imports it. */
  entryPoints(sources: Sources): Promise<string[]>;
  dependencies: DependencyRules;
  /** The entries of manifests that led to a file, and no longer do. */
  brokenEntries?(old: Sources, current: Sources): Promise<DanglingReference[]>;
}

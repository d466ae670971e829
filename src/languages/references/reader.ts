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

export interface ReferenceReader extends ModuleRules {
  read(root: SyntaxNode): Module;
  locator(sources: Sources): Program["locate"];
  /** The files through which code outside the repository imports it. */
  entryPoints(sources: Sources): Promise<string[]>;
  /** The entries of manifests that led to a file, and no longer do. */
  brokenEntries?(old: Sources, current: Sources): Promise<DanglingReference[]>;
}

// What `cbc lsp` adds to the Language Server Protocol. The VS Code extension is built against this file.

export type NodeStatus =
  "running" | "passed" | "failed" | "warned" | "idle" | "VERIFIED" | "FALSIFIED" | "TIMED_OUT" | "UNPROVEN";

export interface TreeNode {
  /** The same from one notification to the next. */
  id: string;
  kind: "run" | "attempt" | "candidate" | "check" | "step" | "verdict" | "finding";
  label: string;
  description: string;
  outcome: NodeStatus;
  /** Plain text. */
  tooltip?: string;
  /** Lines count from 0. */
  place?: { uri: string; line: number };
  /** Of a run: its change is not among the person's files, and may be applied. */
  isApplicable?: boolean;
  children: TreeNode[];
}

export interface Badge {
  uri: string;
  line: number;
  verdict: "VERIFIED" | "FALSIFIED" | "TIMED_OUT" | "UNPROVEN";
  /** The files are not the ones that were judged. */
  isStale: boolean;
  /** Plain text. */
  title: string;
}

export interface Notifications {
  /** The project's latest runs, newest first. A run's node has the run's id. */
  "cbc/runs": { runs: TreeNode[] };
  /** All that there are, in place of the last. */
  "cbc/badges": { badges: Badge[] };
}

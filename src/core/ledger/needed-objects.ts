// Which git objects the tasks of a ledger still need.
import { touchedPaths } from "../change.js";
import { commitsNamedBy } from "./commit-references.js";
import type { LedgerEvent } from "./events.js";

export interface NeededObjects {
  /** Commits and trees that are needed with all of their files and their history. */
  whole: string[];
  /** Commits of which only the trees are needed, and the files below, each as `commit:path`. */
  outlines: string[];
  files: string[];
  /** The runs of the tasks that are needed whole. */
  runs: Set<string>;
  /** The others. A run that is in neither is another ledger's. */
  endedRuns: Set<string>;
}

interface Task {
  commits: Set<string>;
  files: string[];
  runs: Set<string>;
  base: string;
  hasAgent: boolean;
  mustBeWhole: boolean;
  lastMs: number;
}

/** Follows the ledger. A task that is over needs only what `diff` and `apply` read, and one that only judged nothing. */
export class ObjectIndex {
  private readonly tasks = new Map<string, Task>();

  take(event: LedgerEvent, isOver: boolean): void {
    const blank = { commits: new Set<string>(), files: [], runs: new Set<string>(), base: "" };
    const task: Task = this.tasks.get(event.task_id) ?? { ...blank, hasAgent: false, mustBeWhole: false, lastMs: 0 };
    this.tasks.set(event.task_id, task);
    task.runs.add(event.run_id);
    task.lastMs = Date.parse(event.at);
    // A bundle is not unpacked again where its commits seem to be there.
    task.mustBeWhole ||= !isOver || event.type === "commits_bundled";
    for (const { id } of commitsNamedBy(event)) task.commits.add(id);
    if (event.type === "agent_finished" && event.tree && !isOver) task.commits.add(event.tree);
    if ("contract" in event)
      [task.base, task.hasAgent] = [event.contract.base, task.hasAgent || !event.contract.advisory];
    if (!("candidate" in event) || !task.hasAgent) return;
    const commits = ["base" in event ? event.base : task.base, event.candidate.commit];
    for (const path of touchedPaths(event.candidate.changes)) {
      task.mustBeWhole ||= path.includes("\n");
      task.files.push(...commits.map((commit) => `${commit}:${path}`));
    }
  }

  /** A task that did anything after `cutoffMs` is kept whole too. */
  needed(cutoffMs: number): NeededObjects {
    const tasks = [...this.tasks.values()];
    const isWhole = ({ mustBeWhole, lastMs }: Task): boolean => mustBeWhole || lastMs > cutoffMs;
    const [whole, over] = [tasks.filter(isWhole), tasks.filter((task) => !isWhole(task) && task.hasAgent)];
    return {
      whole: whole.flatMap(({ commits }) => [...commits]),
      outlines: over.flatMap(({ commits }) => [...commits]),
      files: over.flatMap(({ files }) => files),
      endedRuns: new Set(tasks.filter((task) => !isWhole(task)).flatMap(({ runs }) => [...runs])),
      runs: new Set(whole.flatMap(({ runs }) => [...runs])),
    };
  }
}

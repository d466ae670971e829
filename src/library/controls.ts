import { userInfo } from "node:os";
import { existingChange } from "../agents/existing.js";
import { approvalOf } from "../core/approval.js";
import { UsageError } from "../core/errors.js";
import { fold } from "../core/fold.js";
import { relativeTo } from "../core/paths.js";
import { applyPatch } from "../delivery/apply.js";
import type { RunResult } from "../views/result.js";
import { proceed } from "./conduct.js";
import { historyOf } from "./queries.js";
import { type Options, withSession } from "./session.js";
import { openSite, portsFor } from "./site.js";

export interface ApproveOptions extends Options {
  /** The default is the name of the user that we run as. */
  by?: string;
  /** Needed to accept an UNPROVEN change. */
  reason?: string;
}

/** Records a person's approval of a waiting change, and delivers it. */
export function approve(id: string, options: ApproveOptions = {}): Promise<RunResult> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const history = await historyOf(session, id);
    const run = fold(history);
    const approval = approvalOf(run, options.by ?? currentUser(), options.reason ?? "");
    const site = await openSite(session, run.contract.repository);
    const written = await session.store.append({ task_id: run.taskId, run_id: run.runId }, [approval], run.last.hash);
    for (const event of written) options.onEvent?.(event);
    return proceed(
      session,
      [...history, ...written],
      portsFor(session, site, run.contract, existingChange(approval.tree)),
    );
  });
}

function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`; // A container's user may have no name.
  }
}

export interface Applied {
  run_id: string;
  status: "applied" | "already_applied";
  changed_files: string[];
}

/** Writes a run's change into the user's files. One that is neither VERIFIED nor approved needs `force`. */
export function apply(id: string, options: Options & { force?: boolean } = {}): Promise<Applied> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { runId, attempts, contract, approval } = fold(await historyOf(session, id));
    const { candidate, verification } = attempts.at(-1) ?? {};
    if (!candidate || candidate.changes.length === 0)
      throw new UsageError(`run ${runId} changed nothing`, `Run \`cbc show ${runId}\` to see why.`);
    if (verification?.status !== "VERIFIED" && !approval && !options.force) {
      throw new UsageError(
        `run ${runId} is ${verification?.status ?? "not judged"}`,
        "To take its change all the same, add --force.",
      );
    }
    const { shadow, repository } = await openSite(session, contract.repository);
    const status = await applyPatch(shadow, await repository.patch(contract.base, candidate.commit));
    return {
      run_id: runId,
      status,
      changed_files: candidate.changes.map(({ path }) => relativeTo(contract.folder, path)),
    };
  });
}

import { join } from "node:path";
import { isPush } from "../../core/forge/permission.js";
import type { Forge, Publisher, PullRequestText } from "../../core/ports/forge.js";
import type { Repository } from "../../core/ports/repository.js";
import { type RunState, runsUpTo } from "../../core/run/run-state.js";
import { deliveryBaseOf } from "../../core/run/without-uncommitted.js";
import { remove } from "../../system/files.js";
import { DURABLY } from "../../system/git/git.js";
import { ownLfsFolder } from "../../system/git/lfs.js";
import type { ObjectStore } from "../../system/git/object-store.js";
import { branchOf, commitFor } from "../branch.js";
import { collectLfsObjects } from "../lfs-objects.js";
import { baseStatusOf, rebased } from "../rebase.js";
import type { ForgeRemote } from "./remote.js";

export interface Parts {
  objectStore: ObjectStore;
  repository: Repository;
  remote: ForgeRemote;
  forge: Forge;
  describe: (run: RunState) => Promise<PullRequestText>;
}

/** All of a task's runs share one branch, and so one pull request. */
export function remoteBranchOf(run: RunState): string {
  return branchOf(runsUpTo(run)[0] ?? run);
}

export function publisherOf({ objectStore, repository, remote, forge, describe }: Parts): Publisher {
  const { git } = objectStore;
  const treeOf = (commit: string): Promise<string | null> =>
    git.maybe("rev-parse", "--verify", "--quiet", `${commit}^{tree}`);

  return {
    forge,

    async observe(run) {
      const { runId, forgeState } = run;
      const fetch = (): Promise<string> => remote.fetch(`${runId}/target`);
      // The branch is read first, so that our own merge is not taken for a base that moved.
      const tip = await fetch();
      const pull = forgeState.pull && (await forge.read(forgeState.pull.number));
      const merged = pull?.merge_commit;
      if (merged && merged !== tip) await fetch();
      const isUnderTest = pull?.state === "open" && forgeState.offeredAt !== null && pull.head === forgeState.commit;
      const answered = runsUpTo(run).flatMap(({ carried }) => carried?.request?.review_id ?? []);
      const request = isUnderTest && forgeState.pull && (await forge.changeRequest(forgeState.pull.number, answered));
      return {
        tip,
        base: await baseStatusOf(git, deliveryBaseOf(run), tip),
        pull,
        merged_tree: merged ? await treeOf(merged) : null,
        checks: isUnderTest ? await forge.checks(pull.head, forgeState.pull?.number) : [],
        ...(request && { change_request: request }),
      };
    },

    async rebase(run, candidate, onto) {
      const { tree, conflicts } = await rebased(objectStore, deliveryBaseOf(run), candidate, onto);
      if (conflicts.length === 0 && tree === (await treeOf(onto))) return null;
      return { commit: await repository.keep(tree, onto, `${run.runId}/rebased`), conflicts };
    },

    async prepareCommit(run, { tree }) {
      // A person's own commits go as they are.
      const commit = run.cause === "push" && run.carried ? run.carried.commit : await commitFor(objectStore, run, tree);
      if ((await treeOf(commit)) !== tree) throw new Error(`${commit} does not hold the tree that was judged`);
      const ref = `refs/cbc/${run.runId}/offered`;
      remove(join(objectStore.gitDir, `${ref}.lock`));
      await git.text(...DURABLY, "update-ref", ref, commit);
      return commit;
    },

    async offer(run, commit, assertLeaseHeld) {
      const branch = remoteBranchOf(run);
      const { verification, risk } = run.attempts.at(-1) ?? {};
      const approval = run.approval ? `, approved by ${run.approval.by}` : "";
      await remote.pushLfs(
        await collectLfsObjects(objectStore, deliveryBaseOf(run), commit, ownLfsFolder(objectStore)),
      );
      await remote.push(branch, commit, run.forgeState.pushed);
      await forge.setStatus(commit, `${verification?.status} at ${risk?.level} risk${approval} (run ${run.runId})`);
      const text = await describe(run);
      await assertLeaseHeld();
      return forge.offer(branch, text);
    },

    async mergeRequest({ forgeState: { pull, commit }, contract }) {
      if (!pull || !commit) throw new Error("there is no pull request to merge");
      // A squash would lose the trailers that tie the commit to the ledger.
      const message = isPush(contract)
        ? undefined
        : await git.text("log", "--max-count=1", "--format=%b", commit, "--");
      return { number: pull.number, commit, message };
    },

    deleteBranch: (run) => remote.push(remoteBranchOf(run), null, run.forgeState.pushed),
  };
}

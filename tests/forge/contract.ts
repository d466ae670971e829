// What every implementation of the `Forge` port must do.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { ForgeBusyError } from "../../src/core/ports/forge.js";
import { diff } from "../../src/index.js";
import { isThorough } from "../support/needs.js";
import { startCli } from "../support/project.js";
import { APPROVE, FIX, until } from "../support/shell-project.js";
import { hostedProject, isOver } from "./hosted-project.js";

const TEXT = { title: "A title", body: "A body" };
const WORKFLOW = "on: { push: { branches: [broken] } }\njobs: { test: { runs-on: any, steps: [{ run: make }] } }\n";

export function forgeContract(serverOf, { isReal = false } = {}) {
  describe("the forge's contract", () => {
    let project;
    beforeAll(async () => {
      project = await hostedProject(serverOf());
    });

    async function opened(branch, { colleaguePushes, forge } = project) {
      const commit = await colleaguePushes(branch, { [branch]: "text\n" }, "main");
      const { number } = await forge.offer(branch, TEXT);
      await until(async () => !(await forge.read(number)).has_conflicts);
      return { number, commit };
    }

    test("a branch has one pull request, however often it is offered, and closing it twice is harmless", async () => {
      const { forge, hosted } = project;
      expect(await forge.find("once")).toBeNull();
      const { number, commit } = await opened("once");
      const link = await forge.offer("once", { title: "New", body: "Newer" });
      expect([link.number, await forge.find("once"), await forge.find("onc")]).toEqual([number, link, null]);
      expect(await hosted.pulls()).toMatchObject([{ number, title: "New", body: "Newer" }]);
      expect(await forge.read(number)).toMatchObject({
        state: "open",
        head: commit,
        target: "main",
        merge_commit: null,
      });
      for (const _ of [1, 2]) await forge.close(number);
      expect([(await forge.read(number)).state, await forge.find("once")]).toEqual(["closed", null]);
    });

    test("a commit's checks are everybody else's latest word", async () => {
      const { forge, hosted, git } = project;
      const commit = git("rev-parse", "HEAD");
      await forge.setStatus(commit, "long ".repeat(100));
      expect([await hosted.statuses(commit), await forge.checks(commit)]).toEqual([["cbc/verdict success"], []]);
      for (const [reported, state] of Object.entries({ pending: "pending", error: "failed", success: "passed" })) {
        await hosted.report(commit, reported, "It broke.");
        expect(await forge.checks(commit)).toEqual([
          { name: "ci", state, detail: state === "failed" ? "It broke." : "", rerun_id: null },
        ]);
      }
    });

    test("auto-merge takes only the named commit, waits for CI, and can be called off", async () => {
      const { forge, hosted, git } = project;
      const [kept, calledOff] = [await opened("kept"), await opened("called-off")];
      await expect(forge.arm({ ...kept, commit: git("rev-parse", "HEAD") })).rejects.toThrow(ForgeBusyError);
      for (const request of [calledOff, kept, kept]) {
        await forge.setStatus(request.commit, "VERIFIED");
        expect(await forge.arm({ ...request, message: "Trailer: yes" })).toMatchObject({ outcome: "armed" });
      }
      for (const _ of [1, 2]) await forge.disarm(calledOff.number);
      expect((await forge.read(kept.number)).state).toBe("open");

      for (const { commit } of [calledOff, kept]) await hosted.report(commit, "success");
      await until(async () => (await forge.read(kept.number)).state === "merged");
      const { merge_commit } = await forge.read(kept.number);
      expect(await project.onMain("log", "-1", "--format=%H %b", "origin/main")).toBe(`${merge_commit} Trailer: yes`);
      expect((await forge.read(calledOff.number)).state).toBe("open");
    });

    test("where nothing is required, arming merges nothing, and a merge takes only the named commit", async () => {
      const open = await hostedProject(serverOf(), { required: null });
      const request = await opened("free", open);
      expect(await open.forge.arm(request)).toMatchObject({ outcome: "unguarded" });
      await expect(open.forge.merge({ ...request, commit: open.git("rev-parse", "HEAD") })).rejects.toThrow(
        ForgeBusyError,
      );
      expect(await open.forge.read(request.number)).toMatchObject({ state: "open", is_ready: true });
      // A forge may still be working out whether it can be merged.
      await until(() =>
        open.forge.merge(request).then(
          () => true,
          (error) => (error instanceof ForgeBusyError ? false : Promise.reject(error)),
        ),
      );
      expect((await open.forge.read(request.number)).state).toBe("merged");
    });

    test("an approval counts for its own commit, from someone who may write, until they change their mind", async () => {
      const { forge, hosted, git } = project;
      const { number, commit } = await opened("read");
      await hosted.review(number, "visitor", "APPROVE", commit);
      expect(await forge.approver(number, commit)).toBeNull();
      await hosted.review(number, "colleague", "APPROVE", commit);
      expect([await forge.approver(number, commit), await forge.approver(number, git("rev-parse", "HEAD"))]).toEqual([
        "colleague",
        null,
      ]);
      await hosted.review(number, "colleague", "REQUEST_CHANGES", commit);
      expect(await forge.approver(number, commit)).toBeNull();
    });

    test("a request for changes counts once, from someone who may write, with its own comments", async () => {
      const { forge, hosted } = project;
      const commit = await project.colleaguePushes("asked", { "add.sh": "echo 5\n" }, "main");
      const { number } = await forge.offer("asked", TEXT);
      const comments = ["new", "old"].map((side) => ({ path: "add.sh", line: 1, side, text: `The ${side} line.` }));
      await hosted.review(number, "visitor", "REQUEST_CHANGES", commit, { comments: [comments[0]] });
      expect(await forge.changeRequest(number, [])).toBeNull();
      await hosted.review(number, "colleague", "REQUEST_CHANGES", commit, { text: "Not so.", comments });
      const request = await forge.changeRequest(number, []);
      expect(request).toMatchObject({ by: "colleague", reason: "Not so." });
      expect(new Set(request.comments)).toEqual(new Set(comments));
      expect(await forge.changeRequest(number, [request.review_id])).toBeNull();
      await hosted.review(number, "colleague", "APPROVE", commit);
      expect(await forge.changeRequest(number, [])).toBeNull();
    });

    test.runIf(isReal || isThorough)(
      "a change is revised for each review that asks for it, in one pull request that a person must merge, despite a kill",
      async () => {
        const own = await hostedProject(serverOf());
        const { hosted, workUntil } = own;
        const next = (script) => own.beside("next.sh", script);
        const isOffered = ({ state, delivery }) => state === "waiting_capacity" && delivery !== null;
        const begun = join(own.outside, "begun");
        async function killWorkerInRevision() {
          const { child, finished } = startCli(["run"], { cwd: own.root, env: own.env });
          await until(() => existsSync(begun)).finally(() => child.kill("SIGKILL"));
          await finished;
        }
        let run = await own.solve(`sh ${next(FIX)}`);
        for (const note of ["one", "two"]) {
          const { run_id, delivery } = await workUntil(run, ({ state_reason }) =>
            /is armed|must merge/.test(state_reason),
          );
          next(`[ -e ${begun} ] || { touch ${begun}; sleep 600; }; echo ${note} >> notes.txt`);
          if (note === "two") await own.colleaguePushes("main", { "README.md": "It adds.\n" });
          const comments = [{ path: "add.sh", line: 1, side: "new", text: `Note ${note}.` }];
          await hosted.review(1, "colleague", "REQUEST_CHANGES", delivery.commit, { comments });
          if (note === "one") await killWorkerInRevision();
          run = await workUntil(run, (now) => now.run_id !== run_id && isOffered(now));
          expect(own.promptOf("builder 1.1")).toContain(`add.sh:1: Note ${note}.`);
        }
        run = await workUntil(run, ({ state_reason }) =>
          /must merge it, since changes were asked for/.test(state_reason),
        );
        expect(run).toMatchObject({ cause: "rebase", pull_request: { number: 1, auto_merge: false } });
        const sinceReview = await diff(run.run_id, { ...own.options, sinceReview: true });
        expect(sinceReview.toString().match(/^[+-]\w.*/gm)).toEqual(["+two"]);
        expect(own.calls().filter((call) => call.startsWith("builder"))).toHaveLength(4);
        expect(await hosted.pulls()).toMatchObject([
          { head: run.delivery.commit, body: expect.stringContaining("Note two.") },
        ]);
        await own.online("fetch", "--quiet", "origin");
        expect(own.git("show", `${run.delivery.commit}:notes.txt`, `${run.delivery.commit}:add.sh`)).toBe(
          "one\ntwo\necho $(($1 + $2))",
        );
      },
    );

    test("a job that failed tells what its log says, without secrets", async () => {
      const files = { ".gitea/workflows/ci.yml": WORKFLOW };
      const { forge, hosted, colleaguePushes } = await hostedProject(serverOf(), { files });
      const commit = await colleaguePushes("broken", { broken: "" }, "main");
      const noise = "a line of no interest\n".repeat(1000);
      await hosted.failJob(commit, `${noise}AssertionError: 6 is not 5, with ${serverOf().token}\n${noise}`);
      await until(async () => (await forge.checks(commit))[0]?.state === "failed");
      const [{ detail }] = await forge.checks(commit);
      expect(detail).toContain("AssertionError: 6 is not 5, with [redacted]");
      expect(detail.length).toBeLessThan(noise.length / 2);
    });

    test("one command takes an issue to a merged pull request, which closes that issue and no other", async () => {
      const own = await hostedProject(serverOf());
      const { hosted, forge, options } = own;
      const other = await hosted.openIssue("Something else", "");
      const body = `2 and 3 give -1. Fixes #${other}. [skip ci]\n<!-- Unseen. -->\nchecks: "true"`;
      const number = await hosted.openIssue("It subtracts", body);
      const issue = await forge.issue(number);
      expect(issue).toMatchObject({ number, title: "It subtracts", body, author: "visitor", isOpen: true });

      const agents = ["--agent-command", own.crew(FIX).agentCommand, "--reviewer-command", APPROVE];
      const { stdout } = await own.cli([
        "solve",
        issue.url,
        ...agents,
        "--config",
        options.config,
        "--isolation",
        "off",
        "--json",
      ]);
      const task = JSON.parse(stdout);
      expect(task).toMatchObject({ title: "It subtracts", pull_request: { auto_merge: true } });
      expect(own.promptOf("builder 1.1")).toMatch(
        /words of its author, visitor[^`]*```\nIt subtracts\n\n2 and 3[^<]*```/,
      );

      await hosted.report(task.delivery.commit, "success");
      await until(async () => !(await forge.issue(number)).isOpen);
      expect(await own.onMain("log", "-1", "--format=%B", "origin/main")).toMatch(
        /^It subtracts.*\n\nCloses #\d+\n\nCbc-/,
      );
      expect((await own.workUntil(task, isOver)).pull_request).toMatchObject({
        state: "merged",
        merged_as_verified: true,
      });
      expect((await forge.issue(other)).isOpen).toBe(true);
    });

    test("a bad token is for a person to fix, and is never repeated", async () => {
      const forge = await project.forgeWith("not-the-token");
      const error = await forge.setStatus(project.git("rev-parse", "HEAD"), "").catch((thrown) => thrown);
      expect(error).toMatchObject({ status: 401, hint: expect.stringContaining("CBC_FORGE_TOKEN") });
      expect(error.message).not.toContain("not-the-token");
    });
  });
}

import { expect, test } from "vitest";
import { ForgeConfig } from "../../src/config/forge-config.js";
import { OperatorConfig } from "../../src/config/operator-config.js";
import { repositoryAt } from "../../src/core/forge/destination.js";
import { MAX_REBASES } from "../../src/core/forge/next-on-forge.js";
import { fold } from "../../src/core/run/fold.js";
import { next } from "../../src/core/run/next.js";
import { endpointsOf } from "../../src/delivery/forge/github-api.js";
import { contractWith } from "./arbitraries.js";

const START = Date.parse("2030-01-01T10:00:00Z");
const { remote: _, ...settings } = ForgeConfig.parse({});
const FORGE = { ...settings, owner: "shop", repo: "cart", branch: "main" };
const ISOLATED = { isolated: true, network: false, setup: null, build: null, carry: [] };
const OPEN = { state: "open", head: "ours", target: "main", has_conflicts: false, is_ready: true, merge_commit: null };

const judged = ({ status = "VERIFIED", risk = "low", decision = "deliver", ...terms } = {}) => [
  {
    type: "run_started",
    order: "order",
    contract: contractWith({ delivery: "auto-merge", forge: FORGE, environment: ISOLATED, ...terms }),
  },
  { type: "agent_finished", attempt: 1, tree: "tree", report: { outcome: "finished" } },
  { type: "candidate_committed", attempt: 1, candidate: { commit: "candidate", tree: "tree", changes: [] } },
  { type: "verdict_reached", attempt: 1, verification: { status, findings: [] } },
  { type: "decision_made", attempt: 1, risk: { level: risk }, decision },
];
const seen = ({ pull = {}, minutes, ...more } = {}) => ({
  type: "forge_observed",
  minutes,
  observation: {
    tip: "tip",
    base: "current",
    pull: pull && { ...OPEN, ...pull },
    merged_tree: null,
    checks: [],
    ...more,
  },
});
const OFFERED = [
  seen({ pull: null }),
  { type: "forge_call_started", action: "offer", commit: "ours" },
  { type: "change_delivered", tree: "tree" },
  { type: "pull_request_offered", pull: { number: 7 } },
];
const answered = (outcome) => [...OFFERED, { type: "auto_merge_answered", arming: { outcome, reason: "it is off" } }];
const APPROVAL = { type: "approval_granted", tree: "tree" };
const check = (state, rerun_id = null) => ({ name: "unit", state, detail: "", rerun_id });
const rebased = (conflicts = []) => ({ type: "change_rebased", onto: "tip", carried: { commit: "new", conflicts } });

function stepAfter(...facts) {
  const events = facts.flat().map(({ minutes = 0, ...fact }, seq) => ({
    run_id: "run",
    hash: "abcdef",
    seq,
    at: new Date(START + minutes * 60_000).toISOString(),
    ...fact,
  }));
  return next(fold(events))[0];
}

/** The call of the forge that is chosen, or else what is recorded. */
function moveAfter(...facts) {
  const step = stepAfter(...facts);
  return (
    step.action ??
    step.facts
      .map(({ type, state, reason, cause }) => [state ?? cause ?? type, reason].filter(Boolean).join(": "))
      .join(", then ")
  );
}

const HIGH = { risk: "high", decision: "escalate" };
const NOT_ISOLATED = { environment: { ...ISOLATED, isolated: false } };

test.each([
  ["low risk", {}, [], /^arm$/],
  ["high risk and an approval", HIGH, [APPROVAL], /^arm$/],
  ["high risk and another tree's approval", HIGH, [{ ...APPROVAL, tree: "other" }], /^waiting_human$/],
  ["a push of high risk", { ...HIGH, agent: "existing" }, [], /a person must merge it, since its risk is high/],
  ["an approved UNPROVEN change", { ...HIGH, status: "UNPROVEN" }, [APPROVAL], /it is not verified/],
  ["the level pull-request", { delivery: "pull-request" }, [], /auto-merge is not turned on/],
  ["no isolation", NOT_ISOLATED, [APPROVAL], /without isolation/],
  ["no isolation, waived", { ...NOT_ISOLATED, forge: { ...FORGE, merge_without_isolation: true } }, [], /^arm$/],
])("auto-merge with %s", (_name, terms, more, expected) => {
  expect(moveAfter(judged(terms), more, OFFERED, seen())).toMatch(expected);
});

const ASKED = { change_request: { by: "ada", reason: "Round down.", comments: [], review_id: 1 } };

test.each([
  ["a review that asks for changes", { ...ASKED, base: "moved" }, /^task_revised: Round down., then revision$/],
  ["a base that moved", { base: "moved" }, /^rebase$/],
  ["a base that was rewritten", { base: "unpublished" }, /^waiting_human: its base holds commits/],
  ["a foreign commit", { pull: { head: "theirs" } }, /^waiting_human: .*cbc did not push/],
  ["another target", { pull: { target: "release" } }, /^waiting_human: .*aims at release/],
  ["CI that failed for good", { checks: [check("failed")] }, /^failed: CI failed on its pull request: unit$/],
  ["a week of waiting", { minutes: 7 * 24 * 60 + 1 }, /^waiting_human: .*after 168 hours/],
])("%s disarms before anything else", (_name, observation, expected) => {
  const armed = [...judged(), ...answered("armed"), seen(observation)];
  expect(moveAfter(armed)).toBe("disarm");
  expect(moveAfter(armed, { type: "auto_merge_disarmed" }, seen(observation))).toMatch(expected);
});

test.each([
  ["a push, which has no agent", { agent: "existing" }, /^arm$/],
  [
    "a task whose time is spent",
    { budget: { ...contractWith({}).budget, seconds: 1 } },
    /^waiting_human: ada asks for/,
  ],
])("a review that asks for changes starts no revision of %s", (_name, terms, expected) => {
  expect(moveAfter(judged(terms), OFFERED, seen({ ...ASKED, minutes: 1 }))).toMatch(expected);
});

test("an arming that a crash cut short counts as done", () => {
  expect(moveAfter(judged(), OFFERED, { type: "forge_call_started", action: "arm" }, seen({ base: "moved" }))).toBe(
    "disarm",
  );
});

test.each([
  [{ minutes: 1 }, /once its CI has passed/],
  [{ minutes: 3 }, /^merge$/],
  [{ minutes: 3, checks: [check("passed"), check("pending")] }, /once its CI has passed/],
  [{ minutes: 3, checks: [check("failed"), check("pending")] }, /once its CI has passed/],
  [{ minutes: 3, checks: [check("needs_approval")] }, /GITHUB_TOKEN/],
  [{ minutes: 3, pull: { is_ready: false } }, /protection allows/],
])("where the forge would wait for nothing, %j leads to %s", (observation, expected) => {
  expect(moveAfter(judged(), answered("unguarded"), seen(observation))).toMatch(expected);
});

test("CI is rerun once, and then remediated if that is allowed", () => {
  const failing = seen({ checks: [check("failed", 1)] });
  const rerun = [...judged({ remediate: true }), ...OFFERED, failing, { type: "ci_rerun" }];
  expect(moveAfter(rerun.slice(0, -1))).toBe("rerun");
  expect(moveAfter(rerun)).toMatch(/^waiting_capacity/);
  expect(moveAfter(rerun, { type: "run_resumed" }, failing)).toMatch(/^failed: .*, then remediation$/);
});

test("what a person will merge is rebased only for a conflict, and nothing is rebased for ever", () => {
  const offered = [...judged(), ...answered("refused")];
  expect(moveAfter(offered, seen({ base: "moved" }))).toMatch(/a person must merge it, since it is off/);
  expect(moveAfter(offered, seen({ base: "moved", pull: { has_conflicts: true } }))).toBe("rebase");

  const moved = seen({ base: "moved", pull: null });
  const [, queued] = stepAfter(judged(), moved, rebased()).facts;
  expect(queued).toMatchObject({ cause: "rebase", contract: { base: "tip" }, carried: { commit: "new" } });
  const runs = (length) =>
    Array.from({ length }, (_own, n) => [queued, ...judged()].map((fact) => ({ ...fact, run_id: `run ${n}` }))).flat();
  expect(moveAfter(judged(), runs(MAX_REBASES - 1), moved)).toBe("rebase");
  expect(moveAfter(judged(), runs(MAX_REBASES), moved)).toMatch(/^waiting_human: main has moved/);
  expect(moveAfter(judged({ agent: "existing" }), moved, rebased([{ path: "a.js" }]))).toMatch(
    /^failed: it conflicts with main in a.js/,
  );
  expect(moveAfter(judged(), moved, { ...rebased(), carried: null })).toBe("completed: main holds this change already");
});

test("a merge says whether it gave the verified tree, and a closed pull request ends the task", () => {
  const after = (state, merged_tree) =>
    moveAfter(judged(), OFFERED, seen({ base: "moved", pull: { state }, merged_tree }));
  expect(after("merged", "tree")).toMatch(/completed: pull request #7 was merged$/);
  expect(after("merged", "other")).toMatch(/a tree that cbc has not verified$/);
  expect(after("closed", null)).toMatch(/cancelled: pull request #7 was closed$/);
});

test("looks grow rarer, and none comes before the time that the forge has named", () => {
  const wakes = (fact) =>
    (Date.parse(stepAfter(judged(), answered("armed"), fact).facts[0].resumes_at) - START) / 60_000;
  expect([0, 100, 6000].map((minutes) => wakes(seen({ minutes })) - minutes)).toEqual([0.5, 10, 30]);
  expect(wakes({ type: "forge_deferred", reason: "limited", retry_at: "2030-01-01T10:45:00Z" })).toBe(45);
});

test.each([
  ["git@github.com:shop/cart.git", "https://github.com", true],
  ["ssh://git@ssh.github.com:443/shop/cart", "https://github.com", true],
  ["https://me:secret@GitHub.com/shop/cart/", "https://github.com", true],
  ["https://example.org/git/shop/cart.git", "https://example.org/git", true],
  ["https://example.org/other/shop/cart.git", "https://example.org/git", false],
  ["https://example.org:8443/shop/cart.git", "https://example.org", false],
  ["https://github.com.example.org/shop/cart", "https://github.com", false],
  ["/srv/github.com/shop/cart", "https://github.com", false],
])("the remote %s is on %s: %s", (remote, url, isThere) => {
  expect(repositoryAt(remote, url)).toEqual(isThere ? { owner: "shop", repo: "cart" } : null);
});

test.each([
  ["https://example.org/git/shop/web/cart.git", "https://example.org/git", "shop/web"],
  ["git@example.org:shop/web/cart.git", "https://example.org/git", "shop/web"],
  ["ssh://git@altssh.gitlab.com:443/shop/cart", "https://gitlab.com", "shop"],
])("the remote %s on the GitLab at %s is in the group %s", (remote, url, owner) => {
  expect(repositoryAt(remote, url, "gitlab")).toEqual({ owner, repo: "cart" });
});

test("each kind of GitHub has its API in its own place", () => {
  expect(["https://github.com", "https://shop.ghe.com", "https://git.example.org"].map(endpointsOf)).toEqual([
    { rest: "https://api.github.com", graphql: "https://api.github.com/graphql" },
    { rest: "https://api.shop.ghe.com", graphql: "https://api.shop.ghe.com/graphql" },
    { rest: "https://git.example.org/api/v3", graphql: "https://git.example.org/api/graphql" },
  ]);
});

test.each([
  [{ pass_env: "CBC_FORGE_TOKEN" }, "for delivery alone"],
  [{ agents: { claude: { pass_env: ["CBC_FORGE_TOKEN"] } } }, "for delivery alone"],
  [{ forge: { url: "https://me:secret@example.org" } }, "holds a login"],
  [{ forge: { kind: "gitea" } }, "needs its address"],
])("the config %j is refused", (config, problem) => {
  expect(() => OperatorConfig.parse(config)).toThrow(problem);
});

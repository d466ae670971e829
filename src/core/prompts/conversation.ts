// What a Stop hook remembers of an agent's conversation, and whether it lets the agent stop.

import { z } from "zod";
import { disputesAmong, disputesSaidIn } from "../challenge/disputes.js";
import { excerpt, firstLine, listed, plural } from "../text.js";
import { challengeFailuresIn, type Finding, HOW_TO_DECLARE, isBlocking, placeOf } from "../verdict/finding.js";
import type { Risk } from "../verdict/risk.js";
import { authorCanFix, type Verification } from "../verdict/verdict.js";
import { DECLINE, describeAll, HOW_TO_ANSWER_CHALLENGE, reasonForDeclining } from "./prompt.js";

export const Conversation = z.object({
  repository: z.string(),
  /** The files as the agent found them. */
  base: z.object({ commit: z.string(), hasUncommittedWork: z.boolean() }),
  /** What the person has asked for since then. It is kept only for a challenger. */
  goal: z.string().optional(),
  /** It has had a prompt since it was last let go, so any edit may be its own. */
  isAtWork: z.boolean(),
  /** Since it was last let go. */
  blocks: z.int(),
  /** The tree on which it was last blocked. */
  blocked: z.string().nullable(),
  /** The tree on which it was last let go, and what the person was told if that was not VERIFIED. */
  left: z.object({ tree: z.string(), warning: z.string().nullable() }).nullable(),
  /** The fingerprint of what the checks read besides the tree, when it was last judged. */
  inputs: z.string().optional(),
  /** On the first checkout's record: when the conversation began, and the other checkouts that the agent has been in. */
  startedAt: z.iso.datetime().optional(),
  otherCheckouts: z.array(z.string()).optional(),
});
export type Conversation = z.infer<typeof Conversation>;

export interface StopAnswer {
  /** Why the agent must go on. Without it, the agent stops. */
  forAgent?: string;
  forPerson?: string;
}

export interface StopDecision {
  answer: StopAnswer;
  conversation: Conversation;
}

export interface JudgedRun {
  run_id: string;
  verification: Verification;
  risk: Risk;
}

/** Claude Code overrides a hook at its ninth block, and tells nobody. */
export const MAX_BLOCKS = 5;
const MAX_GOAL_CHARS = 20_000;

export function newConversation(repository: string, base: Conversation["base"]): Conversation {
  return { repository, base, isAtWork: false, blocks: 0, blocked: null, left: null };
}

/** What a person changed between two turns is not the agent's. It joins the base, unless that would excuse the agent. */
export function prompted(conversation: Conversation, now: { base: Conversation["base"]; tree: string }): Conversation {
  const { repository, isAtWork, left } = conversation;
  const movesOn = !isAtWork && !left?.warning && left?.tree !== now.tree;
  return {
    ...conversation,
    ...(movesOn && { ...newConversation(repository, now.base), goal: undefined }),
    isAtWork: true,
  };
}

/** Some agents send the reason for a block through the prompt's hook, and that would show a challenger the change. */
export function withRequest(conversation: Conversation, request: string): Conversation {
  if (conversation.blocks > 0 || request.trim() === "") return conversation;
  const goal = [conversation.goal, request.trim()].filter(Boolean).join("\n\n");
  return { ...conversation, goal: excerpt(goal, MAX_GOAL_CHARS) };
}

/** The ruling on a tree that needs no judging, or null if it does. */
export function decideOnKnownTree(
  conversation: Conversation,
  tree: string,
  baseTree: string,
  inputs: string,
): StopDecision | null {
  if (tree === baseTree) return allowStop(conversation, tree, null);
  const { left } = conversation;
  return left?.tree === tree && conversation.inputs === inputs ? allowStop(conversation, tree, left.warning) : null;
}

export function decideOnVerdict(
  conversation: Conversation,
  tree: string,
  run: JudgedRun,
  lastWords: string,
): StopDecision {
  const { verification, risk, run_id } = run;
  const { status, summary, findings } = verification;
  const evidence = `See \`cbc show ${run_id}\`.`;
  const mayBlock = conversation.blocks < MAX_BLOCKS;

  if (status === "VERIFIED") {
    // Muting a test that already failed breaks nothing, but it is seldom what an agent was asked for.
    const muted = findings.filter(({ rule }) => rule === "test-muted");
    if (muted.length > 0 && mayBlock && conversation.blocked !== tree)
      return block(conversation, tree, [
        "cbc: you muted a failing test. Put it back and fix the code.",
        describeAll(muted.map(withoutFlags), ""),
        "If the person asked for exactly this, say so and stop.",
      ]);
    const failing = challengeFailuresIn(verification);
    const tests = failing.map(({ path, test }) => ({ path: path ?? "", name: test ?? "" }));
    const disputes = conversation.blocks > 0 ? disputesAmong(tests, disputesSaidIn(lastWords)) : [];
    if (disputes.length < failing.length && mayBlock && conversation.blocked !== tree)
      return block(conversation, tree, [
        "cbc: your change is VERIFIED, but it fails tests that a second agent wrote from the person's request.",
        describeAll(failing, ""),
        HOW_TO_ANSWER_CHALLENGE,
      ]);
    const ruling = allowStop(conversation, tree, null);
    const disputed =
      disputes.length > 0 ? ` The agent disputes it: "${firstLine(disputes[0]?.reason ?? "", 400)}".` : "";
    const forPerson = `cbc: VERIFIED, but at high risk, so read this change yourself: ${dangersOf(findings, risk)}${disputed} ${evidence}`;
    return risk.level === "high" ? { ...ruling, answer: { forPerson } } : ruling;
  }

  const giveUp = (why: string): StopDecision =>
    allowStop(conversation, tree, `cbc: this change is NOT verified. ${why} ${status}: ${summary} ${evidence}`);
  if (!authorCanFix(verification)) {
    const hint = findings.find(({ effect }) => effect === "unproven_operator")?.hint;
    return giveUp(`Evidence is missing that only you can supply.${hint ? ` ${hint}` : ""}`);
  }
  const refusal = conversation.blocks > 0 ? reasonForDeclining(lastWords) : null;
  if (refusal !== null) return giveUp(`The agent says that it cannot be done honestly: "${firstLine(refusal)}".`);
  if (!mayBlock) return giveUp(`cbc gave up after sending the agent back ${plural(MAX_BLOCKS, "time")}.`);
  return block(conversation, tree, [
    `cbc: your change is ${status}, so the work is not done.`,
    describeAll(findings.filter(isBlocking).map(withoutFlags), ""),
    "Fix this, and stop again. The old tests also run on your code, so skipping or deleting one does not help, and the person is shown any expectation that you change. " +
      `If it cannot be done honestly, end your reply with a line that starts with \`${DECLINE}\` and says why.`,
  ]);
}

/** A hook takes no flags, so an agent is not told of one. */
function withoutFlags(found: Finding): Finding {
  return { ...found, hint: found.hint?.replace(HOW_TO_DECLARE, "").trim() };
}

/** With no verdict the agent is sent back once, since it may be the cause, and so that it does not claim success. */
export function answerWithoutVerdict(problem: string, wasBlocked: boolean): StopAnswer {
  if (wasBlocked) return { forPerson: `cbc: this change is NOT verified: ${problem}` };
  return {
    forAgent: `cbc could not verify your change: ${problem}\n\nIf your change is the cause, fix it. Otherwise tell the person that it is not verified.`,
  };
}

export function decideOnTimeout(conversation: Conversation, tree: string, seconds: number): StopDecision {
  const problem = `the checks took more than ${plural(seconds, "second")}. \`cbc verify\` gives them longer.`;
  const { forAgent, forPerson = null } = answerWithoutVerdict(problem, conversation.blocks > 0);
  return forAgent ? block(conversation, tree, [forAgent]) : allowStop(conversation, tree, forPerson);
}

/** One answer for all the checkouts that the agent has been in. */
export function joinAnswers(decisions: readonly StopDecision[]): StopAnswer {
  const joined = (audience: keyof StopAnswer): string | undefined =>
    decisions
      .filter(({ answer }) => answer[audience])
      .map(
        ({ answer, conversation }) =>
          (decisions.length > 1 ? `In ${conversation.repository}: ` : "") + answer[audience],
      )
      .join("\n\n") || undefined;
  return { forAgent: joined("forAgent"), forPerson: joined("forPerson") };
}

function block(conversation: Conversation, tree: string, paragraphs: readonly string[]): StopDecision {
  return {
    answer: { forAgent: paragraphs.join("\n\n") },
    conversation: { ...conversation, isAtWork: true, blocks: conversation.blocks + 1, blocked: tree },
  };
}

function allowStop(conversation: Conversation, tree: string, warning: string | null): StopDecision {
  return {
    answer: warning ? { forPerson: warning } : {},
    conversation: { ...conversation, isAtWork: false, blocks: 0, blocked: null, left: { tree, warning } },
  };
}

function dangersOf(findings: readonly Finding[], risk: Risk): string {
  const grave = findings
    .filter(({ effect }) => effect === "risk_high")
    .map((finding) => {
      const { message, old_expectation, new_expectation } = finding;
      const values = old_expectation && new_expectation && `Was: ${old_expectation} Now: ${new_expectation}`;
      return firstLine([placeOf(finding), message, values].filter(Boolean).join(" "), 400);
    });
  return grave.length > 0 ? listed(grave) : `${listed(risk.reasons)}.`;
}

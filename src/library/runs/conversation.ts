// Follows an agent that a person runs themselves, from its hooks.

import { join } from "node:path";
import { Task } from "../../config/task-file.js";
import type { ChallengerOptions } from "../../core/options.js";
import {
  Conversation,
  decideOnKnownTree,
  decideOnTimeout,
  decideOnVerdict,
  newConversation,
  prompted,
  type StopAnswer,
  type StopDecision,
  withRequest,
} from "../../core/prompts/conversation.js";
import { namesInFolder, readIfPresent, sha256, writeAtomically } from "../../system/files.js";
import { forkPoint, requireRepository, resolveCommit } from "../../system/git/checkout.js";
import { shortId } from "../../views/style.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { namedFor } from "../contract/agent-choice.js";
import { challengeLimitsFrom } from "../contract/budget.js";
import { type OpenProject, openProject } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { fingerprintFor, verifyExistingChange } from "./verify.js";

export interface ConversationOptions extends Options, ChallengerOptions {
  /** Any folder of the repository. A conversation stays with the one in which it was first heard of. */
  repository?: string;
}

export interface StopOptions extends ConversationOptions {
  /** The agent's last message. */
  lastWords?: string;
  maxSeconds?: number;
}

export const DEFAULT_HOOK_SECONDS = 540;

/** Notes the files as the agent finds them. A conversation that is resumed or compacted keeps its base. */
export function conversationStarted(id: string, options: ConversationOptions = {}): Promise<void> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    if (readConversation(session, id)) return;
    const { checkout, objectStore } = await openProject(session, options.repository ?? ".");
    saveConversation(session, id, newConversation(checkout.root, await commitWorkingTree(objectStore)));
  });
}

export function conversationPrompted(id: string, request: string, options: ConversationOptions = {}): Promise<void> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const known = readConversation(session, id);
    const { checkout, objectStore, repository } = await openProject(
      session,
      known?.repository ?? options.repository ?? ".",
    );
    const base = await commitWorkingTree(objectStore);
    const { tree } = await repository.revision(base.commit);
    const conversation = prompted(known ?? newConversation(checkout.root, base), { base, tree });
    saveConversation(
      session,
      id,
      withRequest(conversation, challengerOf(session, options) ? session.redact(request) : ""),
    );
  });
}

/** Only the hook's own flags name one, since it is called for every request. */
export function challengerOf(session: Pick<Session, "config">, options: ChallengerOptions): string | undefined {
  const isAsked = (options.challenger ?? options.challengerCommand) !== undefined;
  return (isAsked && namedFor("challenger", session, options)) || undefined;
}

/** The checks must still fit into the hook's time after a challenger that has used all of its own. */
function withChallengeWithin(session: Session, seconds: number): Session {
  const { config } = session;
  const challenge_seconds = Math.min(challengeLimitsFrom(config.budget).seconds, seconds / 2);
  return { ...session, config: { ...config, budget: { ...config.budget, challenge_seconds } } };
}

/** Judges what the agent has changed, committed or not, and says whether it may stop. */
export function conversationStopping(id: string, options: StopOptions = {}): Promise<StopAnswer> {
  const { maxSeconds = DEFAULT_HOOK_SECONDS, lastWords = "" } = options;
  const deadline = AbortSignal.timeout(Math.ceil(maxSeconds * 1000));
  const signal = AbortSignal.any([deadline, ...(options.signal ? [options.signal] : [])]);

  return withSession({ ...options, signal }, async (session) => {
    const known = readConversation(session, id);
    const project = await openProject(session, known?.repository ?? options.repository ?? ".");
    const conversation = known ?? (await joinedLate(project));
    const { base, goal } = conversation;
    const { commit, leftOut } = await commitWorkingTree(project.objectStore);
    const head = await project.repository.revision(commit);

    const title = `Verify ${shortId(head.commit)} before the agent stops`;
    const terms = {
      task: Task.parse({ prompt: goal ?? title, title }),
      challenger: goal === undefined ? undefined : challengerOf(session, options),
      overrides: { challengerCommand: options.challengerCommand },
      folder: "",
      base: { ...base, leftOut },
    };

    async function judged(): Promise<StopDecision> {
      const result = await verifyExistingChange(withChallengeWithin(session, maxSeconds), project, terms, head.commit, {
        passCache: "reused",
      });
      options.signal?.throwIfAborted();
      return result.decision === null && deadline.aborted
        ? decideOnTimeout(conversation, head.tree, maxSeconds)
        : decideOnVerdict(conversation, head.tree, result, lastWords);
    }

    const { tree: baseTree } = await project.repository.revision(base.commit);
    const inputs = head.tree === baseTree ? "" : await fingerprintFor(session, project, terms);
    const ruling = decideOnKnownTree(conversation, head.tree, baseTree, inputs) ?? (await judged());
    saveConversation(session, id, { ...ruling.conversation, inputs });
    return ruling.answer;
  });
}

/** The hook was installed in mid-conversation, so the base is the one that `verify` would take. */
async function joinedLate({ checkout }: OpenProject): Promise<Conversation> {
  const repository = requireRepository(checkout);
  const commit = await forkPoint(repository, await resolveCommit(repository, "HEAD"));
  return newConversation(checkout.root, { commit, hasUncommittedWork: false });
}

/** The commits that conversations began on. No event names one before it is judged against. */
export function conversationBases({ home }: Session): string[] {
  const folder = join(home, "conversations");
  return namesInFolder(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => Conversation.parse(JSON.parse(readIfPresent(join(folder, name)) ?? "")).base.commit);
}

function fileOf({ home }: Session, id: string): string {
  return join(home, "conversations", `${sha256(id)}.json`);
}

function readConversation(session: Session, id: string): Conversation | null {
  const text = readIfPresent(fileOf(session, id));
  return text === null ? null : Conversation.parse(JSON.parse(text));
}

function saveConversation(session: Session, id: string, conversation: Conversation): void {
  writeAtomically(fileOf(session, id), JSON.stringify(conversation), 0o600);
}

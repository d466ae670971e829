// Follows an agent that a person runs themselves, from its hooks.

import { join } from "node:path";
import { Task } from "../../config/task-file.js";
import type { ChallengerOptions } from "../../core/options.js";
import {
  Conversation,
  decideOnKnownTree,
  decideOnTimeout,
  decideOnVerdict,
  joinAnswers,
  newConversation,
  prompted,
  type StopAnswer,
  type StopDecision,
  withRequest,
} from "../../core/prompts/conversation.js";
import { isFolder, namesInFolder, readIfPresent, sha256, writeAtomically } from "../../system/files.js";
import {
  type Checkout,
  findCommit,
  forkPoint,
  openCheckout,
  requireRepository,
  resolveCommit,
} from "../../system/git/checkout.js";
import type { ObjectStore } from "../../system/git/object-store.js";
import { shortId } from "../../views/style.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { namedFor } from "../contract/agent-choice.js";
import { challengeLimitsFrom } from "../contract/budget.js";
import { openProject } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { fingerprintFor, verifyExistingChange } from "./verify.js";

export interface ConversationOptions extends Options, ChallengerOptions {
  /** The folder that the agent is in now. */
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
    if (!readRecord(session, id)) saveRecords(session, id, await firstRecord(session, options));
  });
}

export function conversationPrompted(id: string, request: string, options: ConversationOptions = {}): Promise<void> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const first = readRecord(session, id) ?? (await firstRecord(session, options));
    const goal = challengerOf(session, options) ? session.redact(request) : "";
    const records: Conversation[] = [];
    for (const record of await recordsOf(session, id, first, options)) {
      const { objectStore, repository } = await openProject(session, record.repository);
      const base = await baseNow(objectStore);
      const { tree } = await repository.revision(base.commit);
      records.push(withRequest(prompted(record, { base, tree }), goal));
    }
    saveRecords(session, id, first, records);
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

/** Judges what the agent has changed, committed or not, in each checkout that it has been in. Says whether it may stop. */
export function conversationStopping(id: string, options: StopOptions = {}): Promise<StopAnswer> {
  const { maxSeconds = DEFAULT_HOOK_SECONDS } = options;
  const deadline = AbortSignal.timeout(Math.ceil(maxSeconds * 1000));
  const signal = AbortSignal.any([deadline, ...(options.signal ? [options.signal] : [])]);

  return withSession({ ...options, signal }, async (session) => {
    const first = readRecord(session, id) ?? (await lateRecord(await openCheckout(options.repository ?? ".")));
    const decisions: StopDecision[] = [];
    for (const record of await recordsOf(session, id, first, options))
      decisions.push(await decideOnCheckout(session, record, deadline, options));
    const answer = joinAnswers(decisions);
    const isAtWork = answer.forAgent !== undefined;
    const records = decisions.map(({ conversation }) => ({ ...conversation, isAtWork }));
    saveRecords(session, id, first, records);
    return answer;
  });
}

async function decideOnCheckout(
  session: Session,
  conversation: Conversation,
  deadline: AbortSignal,
  options: StopOptions,
): Promise<StopDecision> {
  const { maxSeconds = DEFAULT_HOOK_SECONDS, lastWords = "" } = options;
  const project = await openProject(session, conversation.repository);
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
  const decision = decideOnKnownTree(conversation, head.tree, baseTree, inputs) ?? (await judged());
  return { ...decision, conversation: { ...decision.conversation, inputs } };
}

async function firstRecord(session: Session, options: ConversationOptions): Promise<Conversation> {
  const startedAt = new Date().toISOString();
  const { checkout, objectStore } = await openProject(session, options.repository ?? ".");
  return { ...newConversation(checkout.root, await baseNow(objectStore)), startedAt };
}

/** The files as they are, or HEAD where they cannot be recorded, as in a conflict. With no base, the agent's commits would go unjudged. */
async function baseNow(objectStore: ObjectStore): Promise<Conversation["base"]> {
  try {
    return await commitWorkingTree(objectStore);
  } catch (error) {
    const { repository } = objectStore.checkout;
    const commit = repository && (await findCommit(repository, "HEAD"));
    if (!commit) throw error;
    return { commit, hasUncommittedWork: false };
  }
}

/** For a checkout that the agent was in before we saw it. The base is its HEAD at `startedAt`, or else the one that `verify` would take. */
async function lateRecord(checkout: Checkout, startedAt?: string): Promise<Conversation> {
  const repository = requireRepository(checkout);
  // The reflog counts whole seconds. For a worktree that is younger, git gives the commit that it began on.
  const then = startedAt && (await findCommit(repository, `HEAD@{${Math.floor(Date.parse(startedAt) / 1000) - 1}}`));
  const commit = then || (await forkPoint(repository, await resolveCommit(repository, "HEAD")));
  return newConversation(checkout.root, { commit, hasUncommittedWork: false });
}

/** A record for each checkout that the agent is or has been in, and that is still there. */
async function recordsOf(
  session: Session,
  id: string,
  first: Conversation,
  options: ConversationOptions,
): Promise<Conversation[]> {
  const others = (first.otherCheckouts ?? []).flatMap((root) => readRecord(session, `${id} ${root}`) ?? []);
  const known = [first, ...others].filter(({ repository }) => isFolder(repository));
  const folder = options.repository ?? ".";
  // With no checkout left, a folder that is none is an error, and not a pass.
  if (known.length > 0 && !isFolder(folder)) return known;
  const here = await openCheckout(folder);
  if (known.some(({ repository }) => repository === here.root || !here.repository)) return known;
  return [...known, { ...(await lateRecord(here, first.startedAt)), goal: first.goal, isAtWork: first.isAtWork }];
}

/** The commits that conversations began on. No event names one before it is judged against. */
export function conversationBases({ home }: Session): string[] {
  const folder = join(home, "conversations");
  return namesInFolder(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => Conversation.parse(JSON.parse(readIfPresent(join(folder, name)) ?? "")).base.commit);
}

function fileOf({ home }: Session, key: string): string {
  return join(home, "conversations", `${sha256(key)}.json`);
}

function readRecord(session: Session, key: string): Conversation | null {
  const text = readIfPresent(fileOf(session, key));
  return text === null ? null : Conversation.parse(JSON.parse(text));
}

/** The first checkout's record is kept under the conversation's id, and lists the others. */
function saveRecords(session: Session, id: string, first: Conversation, changed: readonly Conversation[] = []): void {
  const save = (key: string, record: Conversation): void =>
    writeAtomically(fileOf(session, key), JSON.stringify(record), 0o600);
  const others = changed.filter(({ repository }) => repository !== first.repository);
  for (const record of others) save(`${id} ${record.repository}`, record);
  const own = changed.find(({ repository }) => repository === first.repository) ?? first;
  save(id, { ...own, otherCheckouts: others.map(({ repository }) => repository) });
}

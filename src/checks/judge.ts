import { groupBy, unique } from "../core/collections.js";
import { canonicalJson } from "../core/ledger/chain.js";
import type { EvidenceCache, Judge } from "../core/ports/judge.js";
import { FilesCarried, OutageError } from "../core/ports/workspace.js";
import { finding, isBlocking } from "../core/verdict/finding.js";
import { type Evidence, mergeEvidence } from "../core/verdict/verdict.js";
import { languageWith } from "../languages/registry.js";
import { withParseSession } from "../languages/syntax/parse.js";
import { UnreadableSourceError } from "../languages/syntax/tree.js";
import { type BackgroundWork, hasSpareCore, inBackground } from "./background.js";
import { type Capability, capabilityGap } from "./capabilities.js";
import { type BuiltInCheck, type CheckContext, type CheckStep, STAGES } from "./check.js";
import { installPackages } from "./install.js";
import { CHECKS } from "./registry.js";
import { evidenceIfRecent, isReusable } from "./rules/reuse.js";
import { TestExecutor } from "./test-executor.js";
import { checkBase } from "./tests/base.js";
import { tests } from "./tests/check.js";
import { missingWitness } from "./tests/rules/witnesses.js";

/** With `passes`, a tree that passed lately under the same terms is not checked again. */
export function createJudge(
  ports: Pick<CheckContext, "repository" | "workspaces" | "cache" | "knownSecretsIn" | "readBlob">,
  passCache?: EvidenceCache,
): Judge {
  return {
    checkBase: (request, options = {}) => againIfCarried(() => checkBase({ ...ports, ...request }, options)),

    checkCandidate: (request, candidate) =>
      againIfCarried(async () => {
        const { workspaces, evidence } = await installPackages({ ...ports, ...request, candidate });
        const given = { ...ports, ...request, workspaces: workspaces ?? ports.workspaces };
        const context = { ...given, candidate, executor: new TestExecutor(given), languageWith };
        const enabled = CHECKS.filter((check) => check.enabled(request.contract));
        const found = workspaces
          ? await runOrReuse(context, enabled, passCache)
          : await runChecks(
              context,
              enabled.filter((check) => check.stage === tests.stage && check !== tests),
            );
        const all = mergeEvidence([evidence(found.findings ?? []), found]);
        return mergeEvidence([all, { findings: missingWitness(request.contract, all) }]);
      }),
  };
}

function runChecks(context: CheckContext, checks: readonly BuiltInCheck[]): Promise<Evidence> {
  return catchOutage(() => withParseSession(context.signal, () => runStages(context, checks)));
}

async function runOrReuse(
  context: CheckContext,
  checks: readonly BuiltInCheck[],
  passCache?: EvidenceCache,
): Promise<Evidence> {
  if (!passCache) return runChecks(context, checks);
  const { contract, candidate, workspaces } = context;
  const cacheable = checks.filter((check) => !check.isNeverCached);
  const contractKey = { ...contract, title: "", goal: "", challenger: undefined };
  const names = cacheable.map(({ name }) => name);
  const key = canonicalJson([candidate.tree, contractKey, names]);
  const uncachedEvidence = await runChecks(
    context,
    checks.filter((check) => check.isNeverCached),
  );
  const earlier = await passCache.get(key);
  // The fingerprint takes a while, so it is asked for only where it decides something.
  const isSame = earlier !== null && earlier.fingerprint === (await workspaces.fingerprint());
  const known = isSame && evidenceIfRecent(earlier, new Date().toISOString());
  if (known) return mergeEvidence([uncachedEvidence, known]);
  const evidence = await runChecks(context, cacheable);
  const dated = { evidence, at: new Date().toISOString(), fingerprint: await workspaces.fingerprint() };
  await passCache.put(key, isReusable(contract, evidence) ? dated : null);
  return mergeEvidence([uncachedEvidence, evidence]);
}

/** Each round carries at least one more file, so this ends. */
function againIfCarried(work: () => Promise<Evidence>): Promise<Evidence> {
  return catchOutage(work).catch((error: unknown) => {
    if (!(error instanceof FilesCarried)) throw error;
    return againIfCarried(work);
  });
}

function catchOutage(work: () => Promise<Evidence>): Promise<Evidence> {
  return work().catch((error: unknown) => {
    if (!(error instanceof OutageError)) throw error;
    const message = `The checks could not run: ${error.message}.`;
    return { findings: [finding("setup-failed", message, { hint: error.hint })] };
  });
}

async function runStages(context: CheckContext, checks: readonly BuiltInCheck[]): Promise<Evidence> {
  const started = new Map<BuiltInCheck, BackgroundWork<Evidence>>();
  const start = (check: BuiltInCheck): Promise<Evidence> => {
    const work = started.get(check) ?? inBackground(context, (own) => runBuiltIn(own, check));
    started.set(check, work);
    return work.result;
  };
  const isBeside = ({ starts }: BuiltInCheck): boolean =>
    starts === "beside the tests" || (starts === "on a spare core" && hasSpareCore(context.contract));
  const runInTurn = async (check: BuiltInCheck): Promise<Evidence> => {
    const result = start(check);
    if (check !== tests) return result;
    // The others start only once the tests run, since those take longest.
    const areRunning = (await context.executor.launches.next(result)) === "launched";
    for (const other of areRunning ? checks.filter(isBeside) : []) void start(other);
    return result;
  };
  const unreadablePaths = new Set<string>();
  const unreadableAsFinding = (error: unknown): Evidence => {
    if (!(error instanceof UnreadableSourceError)) throw error;
    const { message, path, hint } = error;
    if (unreadablePaths.has(path)) return {};
    unreadablePaths.add(path);
    return { findings: [finding("check-not-run", `The checks could not finish: ${message}.`, { path, hint })] };
  };
  const sortOrder = ({ starts }: BuiltInCheck): number => Number(starts !== undefined);

  const results = new Map<BuiltInCheck, Evidence>();
  try {
    for (const stage of STAGES) {
      for (const check of checks.filter((one) => one.stage === stage).sort((a, b) => sortOrder(a) - sortOrder(b)))
        results.set(check, await runInTurn(check).catch(unreadableAsFinding));
      if ([...results.values()].some(endsJudging)) break;
    }
  } finally {
    await Promise.all([...started.values()].map((work) => work.cancel()));
  }
  const superseded = [...results].flatMap(([check, evidence]) => check.supersedes?.(evidence) ?? []);
  const all = mergeEvidence(checks.map((check) => results.get(check) ?? {}));
  return { ...all, findings: all.findings.filter(({ rule }) => !superseded.includes(rule)) };
}

/** Where no test runs the change, a later stage may still find an input that refutes it. */
function endsJudging({ findings = [] }: Evidence): boolean {
  return findings.some((found) => isBlocking(found) && found.rule !== "statement-not-run");
}

/** Runs a check and its steps, and lists the files whose language lacked something that it asked for. */
async function runBuiltIn(context: CheckContext, check: BuiltInCheck): Promise<Evidence> {
  const lacking: { capability: Capability; path: string }[] = [];
  const { steps = [], ...evidence } = await check.run({
    ...context,
    languageWith(capability, path) {
      const language = context.languageWith(capability, path);
      if (!language) lacking.push({ capability, path });
      return language;
    },
  });
  const parts: Evidence[] = [evidence];
  for (const step of steps) parts.push(await runStep(context, step.name ?? check.name, step));
  const not_checked = [...groupBy(lacking, ({ capability }) => capability)].flatMap(([capability, files]) =>
    capabilityGap(capability, unique(files.map(({ path }) => path))),
  );
  return mergeEvidence([{ not_checked }, ...parts]);
}

async function runStep({ observer, signal }: CheckContext, name: string, step: CheckStep): Promise<Evidence> {
  signal.throwIfAborted();
  await observer.started(name, step.purpose);
  const start = performance.now();
  const { status, log, ...evidence } = await step.run();
  const summary = { name, status, duration_seconds: Math.round(performance.now() - start) / 1000, tests: null };
  const messages = evidence.findings?.map(({ message }) => `${message}\n`).join("") ?? "";
  await observer.finished(summary, step.purpose, { log: log ?? messages, cached: false });
  signal.throwIfAborted();
  return { ...evidence, checks: [summary] };
}

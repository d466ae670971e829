// Tests that fail for want of something in the workspace, and so say nothing about the code.
import { groupBy } from "../../../core/collections.js";
import type { Check } from "../../../core/contract.js";
import { nameOf } from "../../../core/paths.js";
import type { Barrier } from "../../../core/ports/workspace.js";
import { escapeRegExp, listed, plural } from "../../../core/text.js";
import type { Finding } from "../../../core/verdict/finding.js";
import { hasFailed, hasPassed, type Lack, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { aboutTest, type Failure, headline, nameFor } from "./failures.js";
import { outcomesIn } from "./suite.js";

/** What a check's workspace is known to be without. */
export interface Surroundings {
  /** The user's variables that checks do not get. */
  variables: readonly string[];
  /** Ignored files that are too large to try. */
  untriedFiles: readonly string[];
  hasNetwork: boolean;
  /** The command that installs the project's dependencies, or this one of them. */
  installCommand(declared?: string): string | undefined;
  /** The package that a manifest names for an import. */
  declaredAs(name: string): string | undefined;
  /** Whether any committed file or folder has this name. */
  isInProject(name: string): boolean;
}

/** A failing test, with what it lacks. */
export interface BlockedTest {
  check: Check;
  test: TestResult;
  lack: Lack;
}

const NOT_INSTALLED =
  /(?:No module named|Cannot find (?:module|package)|Failed to (?:resolve import|load url)|no required module provides package|missing go.sum entry for module providing package|no matching package named|failed to download) ['"`]?((?:@[\w.-]+\/)?[\w.][\w.-]*)/;
const PATH_NOT_FOUND = /(?:Cannot find module|Failed to (?:resolve import|load url)) ['"`]?([./][^'"`\s]*)/;
/** What build tools say when they cannot get a package, or their wrappers the tool: in the sandbox, or from the registry. */
const NOT_DOWNLOADED =
  /GOPROXY=off|--offline|offline mode|error: failed to (download|get|select a version)|@v\S+: (reading |Get "|invalid version)|\/cache\S*: read-only file system|Failed to fetch \S+\.zip/;
export const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|failure in name resolution|Name or service not known|network is unreachable|no such host|issue establishing a connection/i;
const NO_SERVER = /ECONNREFUSED|connection refused|fetch failed|server running locally/i;
const SAYS_UNSET = /KeyError|not (set|found|defined)|unset|missing|required|undefined|must|set the/i;
/** A file that does not load for one of these is wrong in itself. */
const WRONG_CODE =
  /\b(Syntax|Indentation|Name|Reference|Assertion)Error|cannot import name|has no (attribute|exported member)|is not a (function|constructor)/;

export function missingModule({ message = "" }: TestResult): string | undefined {
  return NOT_INSTALLED.exec(message)?.[1];
}

/** What a failure's own words show it to lack. A file that does not load lacks something, unless it is seen to be wrong. */
export function lackIn(test: TestResult, around: Surroundings): Lack | undefined {
  const { message = "", kind } = test;
  const said = headline(test);
  const isSaid = (word: string, end = "(?![\\w-])"): boolean =>
    new RegExp(`(?<![\\w.-])${escapeRegExp(word)}${end}`).test(said);
  const install = (declared?: string): string => {
    const command = around.installCommand(declared);
    return command ? `Run \`${command}\`.` : "Install the project's dependencies in your checkout.";
  };

  if (kind !== "test" && NOT_DOWNLOADED.test(message))
    return { kind: "download", what: "packages that are not downloaded", remedy: install(), isCertain: true };
  const reason = kind === "test" ? said : message;
  const path = PATH_NOT_FOUND.exec(reason)?.[1];
  if (path !== undefined && mayBeBuilt(path, around))
    return {
      kind: "unknown",
      what: "code that is not built",
      remedy: "If a build makes that file, add a `build` command to cbc.yaml.",
      isCertain: false,
    };
  const name = missingModule({ ...test, message: reason });
  if (name !== undefined) {
    if (isOwnModule(name, around)) return undefined;
    const [declared, what] = [around.declaredAs(name), `${name}, which is not installed`];
    // The package may well be there, and the code ask for a part that it does not have.
    const isPart = message.includes(`'${name}/`) || (name.includes(".") && name !== declared);
    const remedy = declared === undefined ? `Install the package that provides ${name}.` : install(declared);
    const isCertain = declared !== undefined && !isPart;
    return { kind: isCertain ? "package" : "unknown", what, remedy, isCertain };
  }
  const variable = around.variables.find((one) => isSaid(one));
  if (variable !== undefined)
    return {
      kind: "variable",
      what: `the variable ${variable}, which checks do not get`,
      remedy: `Add \`pass_env: [${variable}]\` to your config.yaml, or set it under \`env\` in cbc.yaml.`,
      isCertain: SAYS_UNSET.test(said),
    };
  const file = around.untriedFiles.find((path) => isSaid(nameOf(path), "[/'\"]"));
  if (file !== undefined) return { ...lackOfFiles([file], "untried"), isCertain: false };
  if (NO_NETWORK.test(message) && !around.hasNetwork)
    return {
      kind: "network",
      what: "the network",
      remedy: "Add `network: true` to your config.yaml.",
      isCertain: true,
    };
  if (NO_SERVER.test(message))
    return {
      kind: "network",
      what: "a server that it cannot reach",
      remedy: `Declare it under \`services\` in cbc.yaml${around.hasNetwork ? ", or start it" : ", or add `network: true` to your config.yaml"}.`,
      isCertain: false,
    };
  if (kind !== "load" || WRONG_CODE.test(said)) return undefined;
  const remedy = "See that it loads in your checkout. `cbc doctor` shows how a workspace differs from that.";
  return { kind: "unknown", what: "something", remedy, isCertain: false };
}

/** A module that is missing from a committed folder is only unwritten. A path such as `..` stands for a package's entry point. */
function mayBeBuilt(path: string, { isInProject }: Surroundings): boolean {
  const names = path.split("/").filter((name) => !/^\.*$/.test(name));
  return path.startsWith("/") || names.length === 0 || !names.slice(0, -1).every(isInProject);
}

function isOwnModule(name: string, { isInProject }: Surroundings): boolean {
  return name.startsWith(".") || (name.includes(".") && isInProject(name.split(".")[0] ?? ""));
}

export function lackOfFiles(paths: readonly string[], barrier: Barrier): Lack {
  const carry = `\`carry: [${paths.join(", ")}]\``;
  const [why, remedy] = {
    credentials: ["holds credentials", `Add ${carry} to cbc.yaml, if the code under test may read them.`],
    built: ["is build output", `Add a \`build\` command to cbc.yaml; or ${carry}, if it is not built from this code.`],
    untried: ["checks do not get", `Add ${carry} to cbc.yaml.`],
  }[barrier];
  return { kind: barrier, what: `the ignored ${listed(paths)}, which ${why}`, remedy: remedy ?? "", isCertain: true };
}

export function withLacks(run: TestRun, lackOf: (test: TestResult) => Lack | undefined): TestRun {
  const explained = (test: TestResult): TestResult => {
    const lack = hasFailed(test) ? lackOf(test) : undefined;
    return lack ? { ...test, lack } : test;
  };
  return { ...run, tests: run.tests.map(explained) };
}

export function isBroken({ tests }: TestRun): boolean {
  return tests.some(({ lack }) => lack?.isCertain);
}

/** Those of the tests that get further in the trial: they load, get past their set-up, fail at something else, or pass. */
export function helpedIn(trial: TestRun, tests: readonly TestResult[]): TestResult[] {
  if (trial.outcome !== "finished") return [];
  const outcomeOf = outcomesIn(trial);
  const stageOf = (test: TestResult): number => (test.kind === "load" ? 0 : test.inSetup ? 1 : 2);
  // Addresses, times and temporary names differ between any two runs.
  const gistOf = (test: TestResult): string =>
    (test.kind === "load" ? (test.message ?? "") : headline(test)).replace(/0x\w+|\d+|\/\S+/g, "");
  return tests.filter((test) => {
    const { result } = outcomeOf(test);
    if (!result) return hasFailed(test) && test.kind !== "test" && trial.tests.length > 0;
    if (!hasFailed(result) || !hasFailed(test)) return hasPassed(result);
    return stageOf(result) === stageOf(test) ? gistOf(result) !== gistOf(test) : stageOf(result) > stageOf(test);
  });
}

/** The tests that fail on both sides, and lack something on either. */
export function blockedAmong(check: Check, failures: readonly Failure[]): BlockedTest[] {
  return failures.flatMap(({ test, before }) => {
    const lack = before && hasFailed(before) ? (before.lack ?? test.lack) : undefined;
    return lack ? [{ check, test, lack }] : [];
  });
}

/** What a failure lacks that would otherwise count against the change. */
export function excuseFor(check: Check, { test, before }: Failure, baseline: TestRun): Lack | undefined {
  const isOld = before !== undefined && hasFailed(before);
  if (isOld) return check.origin === "oracle" && before.lack?.isCertain && test.lack ? before.lack : undefined;
  const { lack } = test;
  if (!lack?.isCertain) return undefined;
  const isKnown = lack.kind === "package" || baseline.tests.some((old) => old.lack?.what === lack.what);
  return lack.kind === "credentials" || lack.kind === "download" || (before === undefined && isKnown)
    ? lack
    : undefined;
}

function byLack(blocked: readonly BlockedTest[]): (BlockedTest & { message: string })[] {
  return [...groupBy(blocked, ({ check, lack }) => `${check.name} ${lack.what}`).values()].flatMap(
    ([first, ...rest]) => {
      if (!first) return [];
      const { check, test, lack } = first;
      const others = rest.length > 0 ? ` and ${plural(rest.length, "other")}` : "";
      const who = test.file === null && test.kind !== "test" ? `The check "${check.name}"` : nameFor(test) + others;
      const why = lack.kind === "unknown" ? `cannot run: ${headline(test)}` : `cannot run without ${lack.what}.`;
      return [{ ...first, message: `${who} ${why}` }];
    },
  );
}

export function blockedFindings(blocked: readonly BlockedTest[]): Finding[] {
  return byLack(blocked).map(({ check, test, lack, message }) =>
    aboutTest("setup-failed", check, test, message, { hint: lack.remedy }),
  );
}

/** For those that have no bearing on the change. */
export function blockedGaps(blocked: readonly BlockedTest[]): string[] {
  return byLack(blocked).map(({ lack, message }) => `${message.replace(/\.?$/, ".")} ${lack.remedy}`);
}

export function carriedGap(paths: readonly string[]): string[] {
  return paths.length > 0 ? [`That the tests pass in a fresh clone: they need your ignored ${listed(paths, 10)}.`] : [];
}

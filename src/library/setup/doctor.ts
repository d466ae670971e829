import { loginSeen } from "../../agents/login.js";
import type { AgentProgram } from "../../agents/program.js";
import { PROGRAMS } from "../../agents/registry.js";
import { TOKEN_VARIABLE } from "../../config/forge-config.js";
import { UsageError } from "../../core/errors.js";
import { reachesForge } from "../../core/forge/destination.js";
import { addressOf, isInTheClear } from "../../core/ledger/store-url.js";
import { listed } from "../../core/text.js";
import { isBlocking } from "../../core/verdict/finding.js";
import { openSharedStore } from "../../store/open.js";
import { contains } from "../../system/files.js";
import { openCheckout } from "../../system/git/checkout.js";
import { Git } from "../../system/git/git.js";
import { findProgram } from "../../system/process/process.js";
import { findSandbox } from "../../system/process/sandbox/sandbox.js";
import { checkOutcome } from "../../views/check-outcome.js";
import { destinationOf } from "../forge/forge.js";
import { accessTo } from "../forge/login.js";
import { type OpenProject, openProject } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { findSdk, requireSharedStore } from "../team/temporal.js";
import { diagnoseHooks } from "./diagnose-hooks.js";
import { tryChecks } from "./try-checks.js";

export interface DoctorItem {
  subject: string;
  /** A fault stops cbc from working; a warning limits it. */
  status: "ok" | "warning" | "fault";
  detail: string;
  remedy?: string;
}

const OLDEST_GIT = [2, 32] as const;

/** Tries each thing that a run needs, including the project's checks on its files as they are. */
export async function doctor(options: Options & { repository?: string } = {}): Promise<DoctorItem[]> {
  const rest = await attempt("set-up", () =>
    withSession(options, async (session) => [
      ...(await stores(session)),
      ...(await attempt("temporal", async () => fleet(session))),
      await isolation(session),
      ...PROGRAMS.map((program) => agent(program, session)),
      ...(await attempt("project", () => diagnoseProject(session, options.repository ?? "."))),
    ]),
  );
  return [{ subject: "node", status: "ok", detail: process.version }, ...(await attempt("git", git)), ...rest];
}

async function attempt(subject: string, examine: () => Promise<DoctorItem[]>): Promise<DoctorItem[]> {
  try {
    return await examine();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return [{ subject, status: "fault", detail: error.message, remedy: error.hint }];
  }
}

/** The session's own store has answered by now. A mirror that is down stops no run. */
async function stores({ urls: { store, mirror }, home, redact }: Session): Promise<DoctorItem[]> {
  const reached = (subject: string, url: string): DoctorItem =>
    isInTheClear(url)
      ? {
          subject,
          status: "warning",
          detail: `${addressOf(url)}, without TLS`,
          remedy: "Add ?sslmode=verify-full to its URL.",
        }
      : { subject, status: "ok", detail: addressOf(url) };
  const own: DoctorItem = store === null ? { subject: "store", status: "ok", detail: home } : reached("store", store);
  if (mirror === null) return [own];
  const mirrored = await attempt("mirror", async () => {
    await openSharedStore(mirror, home, redact, 0);
    return [reached("mirror", mirror)];
  });
  return [
    own,
    ...mirrored.map((found): DoctorItem => (found.status === "fault" ? { ...found, status: "warning" } : found)),
  ];
}

async function git(): Promise<DoctorItem[]> {
  const detail = await new Git({}).text("--version");
  const [major = 0, minor = 0] = detail.match(/\d+/g)?.map(Number) ?? [];
  const recent = major > OLDEST_GIT[0] || (major === OLDEST_GIT[0] && minor >= OLDEST_GIT[1]);
  return [
    recent
      ? { subject: "git", status: "ok", detail }
      : { subject: "git", status: "fault", detail, remedy: `Install git ${OLDEST_GIT.join(".")} or later.` },
  ];
}

async function isolation({ variables, options, config, home }: Session): Promise<DoctorItem> {
  const subject = "isolation";
  if ((options.isolation ?? config.isolation) === "off")
    return { subject, status: "warning", detail: "turned off", remedy: "Set `isolation: auto` to use a sandbox." };
  const found = await findSandbox(variables.PATH, home);
  if ("program" in found)
    return {
      subject,
      status: "ok",
      detail: found.hasOverlays ? found.name : `${found.name}, without overlays: dependencies are copied`,
    };
  const remedy =
    "Checks will run with your own rights. On Linux, install bubblewrap; on Ubuntu 24.04 it also needs an AppArmor profile that allows user namespaces.";
  return { subject, status: "warning", detail: found.unavailable, remedy };
}

/** Only a worker needs the SDK. Whether Temporal answers, it says itself as it starts. */
function fleet(session: Session): DoctorItem[] {
  const { temporal } = session.config;
  if (!temporal) return [];
  requireSharedStore(session);
  try {
    return [{ subject: "temporal", status: "ok", detail: `${temporal.address}, with SDK ${findSdk(session).version}` }];
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return [{ subject: "temporal", status: "warning", detail: error.message, remedy: error.hint }];
  }
}

function agent({ name, install, login }: AgentProgram, { variables, config }: Session): DoctorItem {
  const executable = findProgram(config.agents[name]?.executable ?? name, variables.PATH);
  if (!executable)
    return {
      subject: name,
      status: config.agent === name ? "fault" : "warning",
      detail: "not installed",
      remedy: `To use it: ${install}`,
    };
  const seen = loginSeen(login, variables);
  if (seen) return { subject: name, status: "ok", detail: `${executable}, with a login from ${seen}` };
  return {
    subject: name,
    status: "warning",
    detail: `${executable}; no login was seen, though one in a keychain would not be`,
    remedy: `Run \`${name}\` and log in, or set ${login.keys[0]}.`,
  };
}

/** The token is only looked for, and not tried on the forge. */
async function delivery(session: Session, { checkout }: OpenProject): Promise<DoctorItem> {
  const { delivery: level, forge } = session.config;
  const subject = "delivery";
  if (!reachesForge(level)) return { subject, status: "ok", detail: level };
  const destination = checkout.repository && (await destinationOf(checkout.repository, forge));
  if (!destination)
    return {
      subject,
      status: "warning",
      detail: `a branch, since the remote ${forge.remote} is not on ${forge.url}`,
      remedy: "Set `forge.url` and `forge.remote` in your config.",
    };
  return accessTo(session, destination).token === null
    ? { subject, status: "fault", detail: `there is no token for ${forge.url}`, remedy: `Set ${TOKEN_VARIABLE}.` }
    : { subject, status: "ok", detail: `${level}, on ${forge.url}` };
}

async function diagnoseProject(session: Session, path: string): Promise<DoctorItem[]> {
  const { root, repository } = await openCheckout(path);
  // A worker has no checkout, and is likely to be asked in its home folder.
  if (!repository && (session.isShared || contains(root, session.home)))
    return [
      {
        subject: "project",
        status: "warning",
        detail: `${root} is none`,
        remedy: "To try a project's checks, run this in its checkout.",
      },
    ];
  const project = await openProject(session, path);
  const {
    contract,
    checks = [],
    findings = [],
    differences = [],
    not_checked = [],
  } = await tryChecks(session, project);
  const faults = findings.filter(isBlocking);
  const { protected_paths, large_diff_lines } = contract.policy;
  return [
    await delivery(session, project),
    ...(await attempt("hooks", () => diagnoseHooks(session, project.checkout))),
    ...checks.map((check): DoctorItem => {
      const detail = checkOutcome(check);
      if (check.status === "passed") return { subject: `check ${check.name}`, status: "ok", detail };
      return {
        subject: `check ${check.name}`,
        status: "warning",
        detail,
        remedy: "What fails or cannot run now will not be charged to a change, and cannot vouch for one.",
      };
    }),
    ...differences
      .filter(({ remedy }) => !faults.some(({ hint }) => hint === remedy))
      .map(
        ({ check, message, remedy }): DoctorItem => ({
          subject: `check ${check}`,
          status: "warning",
          detail: message,
          remedy,
        }),
      ),
    ...not_checked.map(
      (gap): DoctorItem => ({ subject: "checks", status: "ok", detail: gap.replace(/^That/, "not checked: that") }),
    ),
    ...faults.map(
      ({ message, hint }): DoctorItem => ({ subject: "checks", status: "fault", detail: message, remedy: hint }),
    ),
    {
      subject: "policy",
      status: "ok",
      detail: `protected: ${listed(["CI files", "cbc.yaml", ...protected_paths], 6)}; a large diff is over ${large_diff_lines} lines`,
    },
  ];
}

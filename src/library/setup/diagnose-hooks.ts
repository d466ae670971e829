import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { HOOK_DIALECTS, HOOKED_AGENTS } from "../../agents/hooks/dialects.js";
import { installedHook } from "../../agents/hooks/settings.js";
import { prePushFile } from "../../delivery/git-hook.js";
import { readIfPresent } from "../../system/files.js";
import type { Checkout } from "../../system/git/checkout.js";
import { simpleCommands } from "../../system/process/shell.js";
import type { Session } from "../session/session.js";
import type { DoctorItem } from "./doctor.js";
import { lastHookCall } from "./hook-calls.js";

interface InstalledHook {
  name: string;
  command: string;
  disabledBy?: string | null;
  /** What it takes for the hook to run. */
  note: string;
}

/** Says of each hook that is installed in this checkout whether it can run, and when it last did. */
export async function diagnoseHooks({ home }: Session, checkout: Checkout): Promise<DoctorItem[]> {
  const { root } = checkout;
  const agentHooks = HOOKED_AGENTS.flatMap((name) => {
    const dialect = HOOK_DIALECTS[name];
    const found = installedHook(join(root, dialect.file), dialect);
    return found ? [{ ...found, name, note: dialect.note }] : [];
  });
  return [...agentHooks, ...(await prePushHook(checkout))].map((hook) => diagnose(hook, home, root));
}

async function prePushHook({ root, repository }: Checkout): Promise<InstalledHook[]> {
  // It refuses where git's hooks are turned off, and then there is none.
  const file = repository && (await prePushFile(root, repository).catch(() => null));
  const command = file && /^tell \| (.* hook pre-push.*)/m.exec(readIfPresent(file) ?? "")?.[1];
  return command ? [{ name: "pre-push", command, note: "It runs at your next push." }] : [];
}

function diagnose({ name, command, disabledBy, note }: InstalledHook, home: string, root: string): DoctorItem {
  const subject = `hook ${name}`;
  const warning = (detail: string, remedy: string): DoctorItem => ({ subject, status: "warning", detail, remedy });
  const programs = simpleCommands(command)[0]?.words.slice(0, 2) ?? [];
  const missing = programs.find((path) => isAbsolute(path) && !existsSync(path));
  if (missing)
    return {
      subject,
      status: "fault",
      detail: `${missing} is gone`,
      remedy: `Run \`cbc hook install ${name}\` again.`,
    };
  if (disabledBy) return warning("turned off", `Change \`${disabledBy}\` in its file.`);
  const last = lastHookCall(home, root, name);
  if (!last) return warning("installed, but it has never run here", note);
  const detail = `last ran at ${last.at.slice(0, 16).replace("T", " ")} UTC`;
  return last.problem === null
    ? { subject, status: "ok", detail }
    : warning(`${detail}, and ${last.problem}`, "Until that is fixed, run `cbc verify` yourself.");
}

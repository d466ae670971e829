import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf, UsageError } from "../../core/errors.js";
import { publicRedactor } from "../../core/ledger/attestation.js";
import { firstBreak } from "../../core/ledger/chain.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { fold } from "../../core/run/fold.js";
import { redactFreeText } from "../../core/secrets/redact.js";
import { sha256 } from "../../system/files.js";
import { commitEventOf, runCertificate } from "../../views/certificate/run.js";
import { storeCertificate } from "../../views/certificate/store.js";
import { historyOf, historyUpTo } from "../queries/history.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { trustedSignersOf } from "./keys.js";
import { verifyStore } from "./ledger.js";

export interface ReportOptions extends Options {
  /** How many of the latest runs the store's certificate covers. */
  limit?: number;
}

export interface WrittenReport {
  path: string;
  /** Where it is false, the page says so first. */
  intact: boolean;
}

type Certificate = WrittenReport & { html: string };

const DEFAULT_LIMIT = 1000;

/** The certificate of a run, or without an id of the store: one HTML page with no script and no outside request. */
export async function report(id?: string, options: ReportOptions = {}): Promise<string> {
  return (await certify(id, options)).html;
}

/** Writes it to `output`, or else into the store's folder. */
export async function writeReport(
  id?: string,
  options: ReportOptions & { output?: string } = {},
): Promise<WrittenReport> {
  const { html, intact, path: usual } = await certify(id, options);
  const path = resolve(options.output ?? usual);
  try {
    // In place and not by a rename, since it may be a link or a device.
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, html);
  } catch (error) {
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}`, "Name another file with --output.");
  }
  return { path, intact };
}

function certify(id: string | undefined, options: ReportOptions): Promise<Certificate> {
  return withSession(options, (session) => (id === undefined ? ofStore(session, options) : ofRun(session, id)));
}

async function ofRun(session: Session, id: string): Promise<Certificate> {
  const { store, home } = session;
  const events = await historyOf(session, id);
  const run = fold(events);
  await store.signer.key();
  const keyId = (await trustedSignersOf(session, events))?.at(-1) ?? null;
  const committed = commitEventOf(run, events);
  const patch = committed ? session.redact(await store.getBlob(committed.patch)) : "";
  return {
    html: runCertificate({ events: withoutSecrets(session, events), patch, keyId }),
    intact: keyId !== null,
    path: join(home, "runs", run.runId, "certificate.html"),
  };
}

async function ofStore(session: Session, { limit = DEFAULT_LIMIT, signal }: ReportOptions): Promise<Certificate> {
  const { store, home } = session;
  const {
    intact,
    first_break: broken,
    events: count,
    signed,
    not_shown: notShown,
  } = await verifyStore(session, { signal });
  const rows = await store.listRuns({ limit: limit + 1 });
  const runs: LedgerEvent[][] = [];
  const altered: string[] = [];
  for (const { task_id, run_id } of rows.slice(0, limit)) {
    const events = await store.eventsOf(task_id);
    // A record that was altered gives no figures. The page names the break.
    const history = firstBreak(events, "task", sha256) ? [] : historyUpTo(events, run_id);
    if (history.some((event) => "contract" in event)) runs.push(withoutSecrets(session, history));
    else altered.push(run_id);
  }
  const [last] = intact ? withoutSecrets(session, await store.eventsAfter(count - 1, 1)) : [];
  const keyId = signed?.key_id ?? null;
  return {
    html: storeCertificate({ runs, hasMore: rows.length > limit, altered, broken, last, keyId, notShown }),
    intact,
    path: join(home, "certificate.html"),
  };
}

function withoutSecrets({ redact }: Session, events: readonly LedgerEvent[]): LedgerEvent[] {
  return events.map((event) =>
    "contract" in event
      ? { ...event, contract: redactFreeText(event.contract, publicRedactor(event.contract, redact), true) }
      : event,
  );
}

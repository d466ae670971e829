import { DamagedStoreError, messageOf, StoreError } from "../../core/errors.js";
import { addressOf } from "../../core/ledger/store-url.js";

/** A fault that may pass by itself: a restart, a failover, a dropped connection, a lock that is held too long. */
export class Outage extends StoreError {}

type Fault = [pattern: RegExp, kind: typeof StoreError, what: string, hint: string];

/** Matched by SQLSTATE or system code, and by message, since a pooler has one code for everything. The first match wins. */
const FAULTS: readonly Fault[] = [
  [
    /^28|authentication failed|no such user|user not found|^ SASL/,
    StoreError,
    "refuses the login",
    "Check the user and the password in its URL.",
  ],
  [/^3D000|no such database/, StoreError, "does not exist", "Create that database. cbc makes its own tables in it."],
  [/^ENOTFOUND/, StoreError, "cannot be found", "Check the host's name in its URL."],
  [
    /^ENOENT ENOENT|^\w*CERT|certificate|support SSL/,
    StoreError,
    "cannot be reached over TLS",
    "Check `sslmode` in its URL, and name the server's authority there with `sslrootcert=FILE`.",
  ],
  [
    /^(42501|3F000)/,
    StoreError,
    "refuses this role",
    "Connect as the role that owns the cbc_ tables. To make them, it needs CREATE on its schema.",
  ],
  [/^(42P01|42703|XX00[12])/, DamagedStoreError, "is damaged", "cbc has left it as it is. Restore it from a backup."],
  [/^53100/, StoreError, "is full", "Give the database more room, or run `cbc gc`. Nothing recorded so far is lost."],
  [
    /^(E[A-Z_]+ |08|53|57|25P03|25006|40|55P03|XX000| )/,
    Outage,
    "does not answer",
    "Check that Postgres is up and that this machine can reach it, and try again. Nothing recorded so far is lost.",
  ],
];

export function faultOf(error: unknown, url: string): StoreError {
  const { code = "" } = error as { code?: string };
  const message = messageOf(error) || code;
  const [, Kind = StoreError, what = "refuses a request", hint = "The server's log may say more."] =
    FAULTS.find(([pattern]) => pattern.test(`${code} ${message}`)) ?? [];
  return new Kind(`the store ${addressOf(url)} ${what}: ${message}`, hint, { cause: error });
}

import type { z } from "zod";
import { UsageError } from "../core/errors.js";
import { isStoreUrl, passwordsIn } from "../core/ledger/store-url.js";
import { secretsAmong } from "../core/secrets/known.js";
import { filled } from "./fields.js";

type Variables = Readonly<Record<string, string | undefined>>;

export const STORE_VARIABLES: readonly string[] = ["CBC_STORE", "CBC_MIRROR"];

const FORM =
  "Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any #, / or ? in the password.";

/** `none` is the word for having no URL, with which a variable can turn off what the file sets. */
export function storeSetting(none: string): z.ZodDefault<z.ZodType<string>> {
  return filled
    .refine((value) => value === none || isStoreUrl(value), {
      error: `it is neither "${none}" nor a Postgres URL`,
      params: { hint: FORM },
    })
    .default(none);
}

/** No error quotes the text, which may hold a password. */
export function checkedUrl(text: string, source: string): string {
  if (isStoreUrl(text)) return text;
  throw new UsageError(`${source} is not a Postgres URL`, FORM);
}

export interface StoreUrls {
  /** Null for the SQLite file in the home. */
  store: string | null;
  mirror: string | null;
}

export function storeUrls(config: Record<keyof StoreUrls, string>, variables: Variables): StoreUrls {
  const chosen = (variable: string, setting: string, none: string): string | null => {
    const value = variables[variable]?.trim() || setting;
    return value === none ? null : checkedUrl(value, variable);
  };
  return { store: chosen("CBC_STORE", config.store, "sqlite"), mirror: chosen("CBC_MIRROR", config.mirror, "off") };
}

/** A password that is a short word is hidden only within its URL, since it would match ordinary text. */
export function secretsIn(...urls: (string | null)[]): string[] {
  return urls
    .flatMap((url) => (url === null ? [] : passwordsIn(url)))
    .flatMap((PASSWORD) => secretsAmong({ PASSWORD }));
}

import {
  type IsolationMode,
  type OperatorConfig,
  readOperatorConfig,
  storeHome,
} from "../../config/operator-config.js";
import { type StoreUrls, secretsIn, storeUrls } from "../../config/store-config.js";
import { unique } from "../../core/collections.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import type { Store } from "../../core/ports/store.js";
import { type KnownSecrets, knownSecrets, secretsAmong } from "../../core/secrets/known.js";
import { type Redactor, redactor } from "../../core/secrets/redact.js";
import { openStore } from "../../store/open.js";

/** What every function of the library takes. */
export interface Options {
  /** A config file that adds to the operator's usual one. It cannot loosen a limit that is set there. */
  config?: string;
  isolation?: IsolationMode;
  /** In place of `process.env`: `CBC_HOME`, `PATH`, the agent's login and so on. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Aborting ends every process of the run, and records the interruption. */
  signal?: AbortSignal;
  /** Hears of each event once it is in the ledger. */
  onEvent?: (event: LedgerEvent) => void;
  /** Hears of what a person should know, and that is no event: a file that was not used, say. */
  onNotice?: (message: string) => void;
  /** Narrows the store that the call works with, as a server does to its own repositories. */
  scope?: (session: Session) => Store;
}

/** The operator's settings and the open store, for the length of one call. */
export interface Session {
  options: Options;
  variables: NonNullable<Options["env"]>;
  home: string;
  config: OperatorConfig;
  /** They may hold passwords. Show only their `addressOf`. */
  urls: StoreUrls;
  store: Store;
  /** Other machines use this store too. */
  isShared: boolean;
  /** A job's own checkout, which stands in for a clone. */
  jobCheckout?: string;
  redact: Redactor;
  knownSecretsIn: KnownSecrets;
  /** Hides these values too, from now on. */
  addSecrets(secrets: readonly string[]): void;
}

export function withSession<T>(options: Options, work: (session: Session) => Promise<T>): Promise<T> {
  return withStoreAt(({ store }) => store, options, work);
}

/** On this machine's own ledger, even where the settings name a team's store. */
export function withOwnLedger<T>(options: Options, work: (session: Session) => Promise<T>): Promise<T> {
  return withStoreAt(() => null, options, work);
}

async function withStoreAt<T>(
  choose: (urls: StoreUrls) => string | null,
  options: Options,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const variables = options.env ?? process.env;
  const config = readOperatorConfig(options.config, variables);
  const urls = storeUrls(config, variables);
  let secrets = [...secretsAmong(variables), ...secretsIn(urls.store, urls.mirror)];
  let current = { redact: redactor(secrets), known: knownSecrets(secrets) };
  const redact: Redactor = (text) => current.redact(text);
  const addSecrets = (more: readonly string[]): void => {
    secrets = unique([...secrets, ...more]);
    current = { redact: redactor(secrets), known: knownSecrets(secrets) };
  };

  const home = storeHome(variables);
  const url = choose(urls);
  const store = await openStore(url, home, redact);
  try {
    const session: Session = {
      options,
      variables,
      home,
      config,
      urls,
      store,
      isShared: url !== null,
      redact,
      knownSecretsIn: (text) => current.known(text),
      addSecrets,
    };
    return await work({ ...session, store: options.scope?.(session) ?? store });
  } finally {
    await store.close();
  }
}

/** The same store, under a task's settings. Its config file goes between the usual one and this process's own. */
export function withTaskSettings(session: Session, changes: Pick<Options, "config" | "isolation">): Session {
  const { config: own, isolation } = session.options;
  return {
    ...session,
    options: { ...session.options, config: own ?? changes.config, isolation: changes.isolation ?? isolation },
    config: "config" in changes ? readOperatorConfig([changes.config, own], session.variables) : session.config,
  };
}

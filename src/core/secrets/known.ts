// The secrets that this machine knows by value, from its variables and its files.
import { unique } from "../collections.js";
import { isSource } from "../file-kind.js";
import { credentialsByLayout, generatedWords, loneValue, onlyLine } from "./layout.js";
import { credentialsIn, isEnvFile, isFixture } from "./scan.js";
import { urlPasswords, valueAt, wellKnownShapes } from "./shapes.js";
import { isPath, isPlaceholder, isWords, kindOfName, looksRandom, MIN_SECRET_CHARS } from "./values.js";

/** The known secrets that a text holds, without those that could as well be a name in a goal or in code. */
export type KnownSecrets = (text: string) => string[];

const DEFAULT_PASSWORD = /^(password|postgres(ql)?|changeme|rabbitmq|keycloak|localhost|undefined|disabled|required)$/i;
const MIN_MIXED_CHARS = 6;
const MIN_URL_TOKEN_CHARS = 20;
const MAX_SECRETS_PER_FILE = 200;
const ASSIGNMENT =
  /^[ \t#]{0,40}(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\[^]|[^"\\]){0,16000})"|'([^']*)'|`([^`]*)`|(.*))/gm;

/** The values whose names say that they are secret, and the URL passwords and well-known credentials in any value. */
export function secretsAmong(variables: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => {
    const kind = kindOfName(name);
    const isSecret = kind === "maybe" ? couldBeKey(value) : kind !== "plain";
    const parts = [...urlPasswords(value), ...wellKnownShapes(value)].map((span) => valueAt(value, span));
    const inHeaders = name.endsWith("_HEADERS") ? secretsInHeaders(value) : [];
    return unique([...(isSecret ? [value] : []), ...parts, ...inHeaders]).filter(isDistinctive);
  });
}

/** A gateway's key is often given in a list of HTTP headers, as `Name: value` or `name=value`. */
function secretsInHeaders(list: string): string[] {
  return list.split(/[\n,]/).flatMap((header) => {
    const [, name = "", value = ""] = /^\s*([\w-]+)[:=]\s*(?:Bearer |Basic )?(.*)/i.exec(header) ?? [];
    return secretsAmong({ [name]: value.trim() });
  });
}

/** Unlike a loader, this wants every value: one that is overridden or commented out, and each way of reading one. */
export function secretsInEnv(text: string): string[] {
  return [...text.replaceAll("\r\n", "\n").matchAll(ASSIGNMENT)].flatMap(
    ([, name = "", double, single, ticked, bare]) => {
      const readings =
        bare === undefined
          ? [double ?? single ?? ticked, double?.replaceAll("\\n", "\n").replace(/\\(["\\$])/g, "$1")]
          : [bare.split(/\s#/)[0], bare.split("#")[0]];
      const values = unique(readings.flatMap((value) => value?.trim() ?? []));
      return values.flatMap((value) => (isSecretUrl(value) ? [value] : secretsAmong({ [name]: value })));
    },
  );
}

/** A webhook's address and the like: whoever has it can use it. */
function isSecretUrl(value: string): boolean {
  const [, path = ""] = /^https?:\/\/[^/@]+\/(.*)/.exec(value) ?? [];
  return path.split(/[/?&=]/).some((part) => part.length >= MIN_URL_TOKEN_CHARS && looksRandom(part));
}

/** Neither a number, nor plain words, nor an ordinary address. */
function couldBeKey(value: string): boolean {
  return isWords(value) ? isMixed(value) && !value.includes("://") : /[A-Za-z]/.test(value);
}

function isMixed(value: string): boolean {
  return /\d/.test(value) && /[A-Za-z]/.test(value);
}

/** A short word, a default password or a path would match ordinary text. */
function isDistinctive(value: string): boolean {
  const isLongEnough = value.length >= (isMixed(value) ? MIN_MIXED_CHARS : MIN_SECRET_CHARS);
  return isLongEnough && !DEFAULT_PASSWORD.test(value) && !isPath(value);
}

/** A secret as output may show it: a line at a time, as it is, inside a JSON string, or inside a URL. */
export function formsOf(secret: string): string[] {
  const lines = secret.split("\n").map((line) => line.trim());
  const telling = lines.filter((line) => isDistinctive(line) && !/^-----[A-Z ]+-----$/.test(line));
  const forms = telling.length > 0 ? telling : [secret];
  // The round trip through JSON leaves no lone surrogate, which no URL can hold.
  const inJson = forms.map((form) => JSON.stringify(form).slice(1, -1));
  return unique([...forms, ...inJson, ...inJson.map(encodeURIComponent)]).filter((form) => form !== "");
}

export function knownSecrets(secrets: readonly string[]): KnownSecrets {
  const couldBeName = (value: string): boolean => isWords(value) && !/[ -]/.test(value);
  const forms = secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARS && !couldBeName(secret) && !isPlaceholder(secret))
    .flatMap(formsOf);
  return (text) => unique(forms.filter((form) => text.includes(form)));
}

/** The credentials in a project's file. A test may make one up, but a known one counts anywhere. */
export function credentialsAt(path: string, text: string, known: KnownSecrets): string[] {
  if (isFixture(path)) return known(text);
  // In an env file, even a weak password is one that somebody uses.
  const variables = isEnvFile(path) ? secretsInEnv(text).filter((value) => !isPlaceholder(value)) : [];
  return unique([...known(text), ...credentialsIn(text, path), ...variables]);
}

/** The same, given the whole file and not a part of it. */
export function credentialsOfFile(path: string, text: string, known: KnownSecrets = () => []): string[] {
  return unique([...credentialsAt(path, text, known), ...(isFixture(path) ? [] : credentialsByLayout(path, text))]);
}

/** The same, for a file that its owner keeps out of git or has it filter. There, a lone value needs no name. */
export function credentialsOfPrivateFile(path: string, text: string): string[] {
  return unique([...credentialsOfFile(path, text), ...(isFixture(path) ? [] : loneValue(path, text))]);
}

/** What output must not show of a file that a filter encrypts: whatever could be a value, and is not in its stored form. */
export function secretsBehindFilter(path: string, text: string, stored: string): string[] {
  const named = credentialsOfFile(path, text);
  const whole = named.length === 0 ? onlyLine(text) : [];
  const unnamed = isSource(path) || isFixture(path) ? [] : [...whole, ...generatedWords(text)];
  const values = unique([...named, ...unnamed.filter(isDistinctive)]);
  return values.slice(0, MAX_SECRETS_PER_FILE).filter((value) => !stored.includes(value));
}

/** For prose, which may well give a password as an example: only one that is known, or that was generated, counts. */
export function holdsRealCredential(text: string, known: KnownSecrets): boolean {
  return known(text).length > 0 || credentialsIn(text).some(looksRandom);
}

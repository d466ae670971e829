// The secrets in a checkout's .env files, whether or not git knows of them.
import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { secretsAmong } from "../../core/secrets/redact.js";

const ENV_FILE = /^\.env(rc|[.-].+)?$|\.env$/;
const HOLDS_PLACEHOLDERS = /\b(example|sample|template|dist)\b/;
const NOT_THE_USERS = /^(\.git|node_modules|\.?venv|\.tox|site-packages|vendor|target|__pycache__)$/;
const MAX_FOLDERS = 2000;
const MAX_FILE_BYTES = 2 ** 20;
const ASSIGNMENT =
  /^[ \t#]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\[^]|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))/gm;

export function secretsInEnvFiles(root: string): string[] {
  return envFilesBelow(root).flatMap((file) => secretsInEnv(textOf(file)));
}

/** Unlike a loader, this wants every value: one that is overridden or commented out, and each way of reading one. */
export function secretsInEnv(text: string): string[] {
  return [...text.replaceAll("\r\n", "\n").matchAll(ASSIGNMENT)].flatMap(
    ([, name = "", double, single, ticked, bare]) => {
      const readings =
        bare === undefined
          ? [double ?? single ?? ticked, double?.replaceAll("\\n", "\n").replace(/\\(["\\$])/g, "$1")]
          : [bare.split(/\s#/)[0], bare.split("#")[0]];
      return [...new Set(readings)].flatMap((value) => secretsAmong({ [name]: value?.trim() }));
    },
  );
}

/** The nearest folders first, so that a huge tree costs no more than a large one. */
function envFilesBelow(root: string): string[] {
  const folders = [root];
  const files: string[] = [];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (entry.isDirectory()) {
        if (folders.length < MAX_FOLDERS && !NOT_THE_USERS.test(name)) folders.push(join(folder, name));
      } else if (ENV_FILE.test(name) && !HOLDS_PLACEHOLDERS.test(name)) files.push(join(folder, name));
    }
  }
  return files;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return []; // What we cannot read, no check can.
  }
}

function textOf(file: string): string {
  try {
    // A password manager may serve the file through a pipe.
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return "";
    const bytes = readFileSync(file);
    return new TextDecoder(bytes.toString("hex", 0, 2) === "fffe" ? "utf-16le" : "utf-8").decode(bytes);
  } catch {
    return "";
  }
}

// Text as a person saved it: UTF-8 or, if its byte-order mark says so, UTF-16.
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { decode } from "../core/decode.js";
import { messageOf, UsageError } from "../core/errors.js";
import type { Repository } from "../core/ports/repository.js";
import { isFile } from "../system/files.js";

const MIB = 2 ** 20;
const MAX_FILE_MIB = 16;
const SAVE_AS_UTF8 = "Save it as UTF-8.";

/** A lone carriage return ends a line, and is given as a line feed. */
export function readText(file: string, what: string, maxMib?: number): string {
  return withLineFeeds(readExactText(file, what, maxMib));
}

/** For a file that is passed on, and in which a carriage return may be data. */
export function readExactText(file: string, what: string, maxMib = MAX_FILE_MIB): string {
  const name = `the ${what} ${file}`;
  if (!isFile(file)) throw new UsageError(`${name} does not exist, or is not a file`, "Check the path.");
  refuseIfLarge(statSync(file).size, name, maxMib);
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new UsageError(`${name} cannot be read: ${messageOf(error)}`, "Make it readable.");
  }
  return decoded(bytes, name);
}

/** Null where the commit has no such file. */
export async function committedText(repository: Repository, commit: string, path: string): Promise<string | null> {
  const bytes = await repository.bytes(commit, path);
  if (bytes === null) return null;
  refuseIfLarge(bytes.length, path, MAX_FILE_MIB);
  return withLineFeeds(decoded(bytes, path));
}

function withLineFeeds(text: string): string {
  return text.replace(/\r(?!\n)/g, "\n");
}

function refuseIfLarge(bytes: number, name: string, maxMib: number): void {
  if (bytes > maxMib * MIB)
    throw new UsageError(`${name} is larger than ${maxMib} MiB`, "Check that it is the file you meant.");
}

function decoded(bytes: Buffer, name: string): string {
  const text = decode(bytes);
  const lineOf = (character: string): number => text.slice(0, text.indexOf(character)).split(/\r\n?|\n/).length;
  if (text.includes("\0"))
    throw new UsageError(
      `${name}:${lineOf("\0")}: there is a NUL here, as in UTF-16 without a byte-order mark`,
      SAVE_AS_UTF8,
    );
  if (text.includes("\uFFFD") && !isUtf8(bytes))
    throw new UsageError(`${name}:${lineOf("\uFFFD")}: this line is not UTF-8`, SAVE_AS_UTF8);
  return text;
}

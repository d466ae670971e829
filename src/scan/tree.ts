import { setImmediate } from "node:timers/promises";
import { isLockfile, isSource, kindOf } from "../core/file-kind.js";
import { nameOf } from "../core/paths.js";
import { isMapped } from "../core/verdict/zone.js";
import { languageOf } from "../languages/registry.js";
import { sha256 } from "../system/files.js";
import { blobReader, MissingObjectError } from "../system/git/blob-reader.js";
import { checkedOut } from "../system/git/checked-out.js";
import type { Git } from "../system/git/git.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { ScanCache } from "./cache.js";
import { type FileFacts, factsOf, MAX_FILE_BYTES } from "./file-facts.js";

export interface Blob {
  path: string;
  id: string;
  bytes: number;
  isPlainFile: boolean;
}

export interface ReadOptions {
  /** Where results are kept between scans. */
  folder: string;
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

const BATCH_BYTES = 500_000;
const FILES_PER_REPORT = 500;
/** Files that may name a function without being code. */
const MAY_NAME_CODE = /\.(md|mdx|rst|ya?ml|toml|cfg|ini|json|xml|html?|jinja2?|j2|ejs|hbs|astro)$/;
const CHANGELOG = /^(change|history|news|release)/i;

export async function blobsOf(git: Git, commit: string): Promise<Blob[]> {
  return (await git.list("ls-tree", "-r", "-l", "-z", commit)).map((row) => {
    const tab = row.indexOf("\t");
    const [mode = "", , id = "", bytes] = row.slice(0, tab).split(/ +/);
    return { path: row.slice(tab + 1), id, bytes: Number(bytes) || 0, isPlainFile: mode.startsWith("100") };
  });
}

/** Changes with any file that could change what the tests run. */
export function codeDigest(blobs: readonly Blob[]): string {
  return sha256(blobs.flatMap(({ path, id }) => (kindOf(path) === "docs" ? [] : `${id} ${path}`)).join("\0"));
}

/** The facts of every source file, and of the texts that may name its functions. Only what is new is read. */
export async function readTree(
  { git, checkout }: ObjectStore,
  blobs: readonly Blob[],
  { folder, signal, onProgress }: ReadOptions,
): Promise<Map<string, FileFacts>> {
  const wanted = blobs
    .filter(
      ({ path, isPlainFile }) =>
        isPlainFile &&
        (isSource(path) || (MAY_NAME_CODE.test(path) && !isLockfile(path) && !CHANGELOG.test(nameOf(path)))),
    )
    .map((blob) => ({ ...blob, rated: isMapped(blob.path) }))
    .map((blob) => ({ ...blob, key: `${blob.id} ${blob.rated ? languageOf(blob.path)?.parserFor(blob.path) : ""}` }));
  const cache = new ScanCache<FileFacts>(folder, "file-facts");
  const known = cache.read();
  const unread = wanted.filter(({ key, bytes }) => !known.has(key) && bytes <= MAX_FILE_BYTES);

  const read = blobReader(git);
  let done = 0;
  for (const batch of batchesOf(unread)) {
    // Nothing else here need wait for anything, and a signal is only heard between turns of the event loop.
    await setImmediate();
    signal?.throwIfAborted();
    const contents = await Promise.all(
      batch.map(
        async ({ path, id, bytes }) => checkedOut(checkout.root, path, id, bytes) ?? read(id).catch(nullIfMissing),
      ),
    );
    for (const [index, { path, key, rated }] of batch.entries()) {
      const bytes = contents[index];
      if (bytes) known.set(key, await factsOf(path, bytes, rated));
      if (++done % FILES_PER_REPORT === 0 || done === unread.length) onProgress?.(done, unread.length);
    }
  }

  const unknown: FileFacts = { lines: 0, complexity: null, worst: null, unreferenced: [], words: "" };
  if (unread.length > 0)
    cache.write(wanted.flatMap(({ key }) => (known.has(key) ? [[key, known.get(key) ?? unknown] as const] : [])));
  return new Map(wanted.map(({ path, key }) => [path, known.get(key) ?? unknown]));
}

/** A partial clone lacks some. */
function nullIfMissing(error: unknown): null {
  if (error instanceof MissingObjectError) return null;
  throw error;
}

function batchesOf<T extends Blob>(blobs: readonly T[]): T[][] {
  const batches: T[][] = [];
  let room = 0;
  for (const blob of blobs) {
    if (blob.bytes >= room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(blob);
    room -= blob.bytes;
  }
  return batches;
}

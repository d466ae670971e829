import { sum } from "./collections.js";
import { UsageError } from "./errors.js";
import { filesInPatch } from "./secrets/scan.js";

/** For each path that a change touches, the bytes of its old and its new content. Content that only moved has none. */
export type ChangeSize = ReadonlyMap<string, number>;

const MIB = 2 ** 20;
const MAX_PATHS = 50_000;
const MAX_MIB = 256;
const MAX_KEPT_CHARS = MIB / 4;
const REMEDY = "Have git ignore what is generated or installed, keep large files in git-lfs, or split the change.";

/** To judge a part of a change would say nothing of the rest. */
export function refuseIfTooLarge(size: ChangeSize): void {
  if (size.size > MAX_PATHS)
    throw new UsageError(`the change touches ${size.size} files, and at most ${MAX_PATHS} can be judged`, REMEDY);
  const bytes = sum([...size.values()]);
  if (bytes <= MAX_MIB * MIB) return;
  const [largest] = [...size].reduce((most, file) => (file[1] > most[1] ? file : most));
  throw new UsageError(
    `the changed files hold ${Math.ceil(bytes / MIB)} MiB, and at most ${MAX_MIB} can be judged; the largest is ${largest}`,
    REMEDY,
  );
}

/**
 * A patch without the content of its largest files, where it is large. A change that is only judged is judged again and
 * again beside the same large files, which git holds once.
 */
export function abridged(patch: string): string {
  const files = filesInPatch(patch).map(({ text }) => ({ text }));
  let size = patch.length;
  for (const file of files.toSorted((a, b) => b.text.length - a.text.length)) {
    const start = file.text.search(/^(@@ |GIT binary patch)/m);
    if (size <= MAX_KEPT_CHARS || start < 0) break;
    size -= file.text.length - start;
    const note = file.text.startsWith("@@", start)
      ? "\\ This file is large; `cbc diff` prints it"
      : "Binary files differ";
    file.text = `${file.text.slice(0, start)}${note}\n`;
  }
  return size === patch.length ? patch : files.map(({ text }) => text).join("");
}

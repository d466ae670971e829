import { sum } from "./collections.js";
import { UsageError } from "./errors.js";

/** For each path that a change touches, the bytes of its old and its new content. Content that only moved has none. */
export type ChangeSize = ReadonlyMap<string, number>;

const MIB = 2 ** 20;
const MAX_PATHS = 50_000;
const MAX_MIB = 256;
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

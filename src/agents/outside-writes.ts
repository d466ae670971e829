// Without a sandbox, nothing keeps an agent from the user's own checkout. This notices when it has been there, and
// keeps the files as they were.

import { join } from "node:path";
import { memoised } from "../core/memoised.js";
import { ancestry, folderOf } from "../core/paths.js";
import type { Agent, Turn } from "../core/ports/agent.js";
import { escapeRegExp, listed } from "../core/text.js";
import { type Backup, backUpCheckout } from "../system/git/backup.js";
import type { ObjectStore } from "../system/git/object-store.js";

const wholePath = (path: string): RegExp => new RegExp(`${escapeRegExp(path)}/?(?![\\w./-])`);

/**
 * The user may be editing too, so a change is blamed on the agent only if it names the place: the file, or the folder
 * that it went with, in its transcript, or the file or the checkout in `ownText`, which is what its program is made of.
 * No prompt holds that path.
 */
export function watchedForOutsideWrites(
  agent: Agent,
  objectStore: ObjectStore,
  ownText: string,
  notice: (message: string) => void,
): Agent {
  const { root } = objectStore.checkout;
  const checkout = wholePath(root);
  async function withBlame(turn: Turn, backup: Backup): Promise<Turn> {
    const changed = await backup.changedFiles();
    const said = `${ownText}\n${turn.transcript}`;
    const isNamed = memoised((folder: string) => wholePath(join(root, folder)).test(said));
    const blamed = changed.filter(
      ({ path, isDeleted }) =>
        checkout.test(ownText) ||
        said.includes(join(root, path)) ||
        (isDeleted && ancestry(folderOf(path)).some((folder) => folder !== "" && isNamed(folder))),
    );
    const vanished = changed.filter((file) => file.isDeleted && !blamed.includes(file)).map(({ path }) => path);
    if (blamed.length + vanished.length === 0) return turn;

    const folder = await backup.save(changed);
    if (vanished.length > 0)
      notice(`${listed(vanished)} went from your checkout while the agent worked. The backup is in ${folder}.`);
    if (blamed.length === 0) return turn;
    backup.restore(
      blamed.filter(({ isDeleted }) => isDeleted),
      folder,
    );
    const wrote_outside = blamed.map(({ path }) => join(root, path));
    return { ...turn, report: { ...turn.report, wrote_outside, backup: folder } };
  }

  return async (assignment) => {
    const backup = await backUpCheckout(objectStore);
    try {
      return await withBlame(await agent(assignment), backup);
    } finally {
      backup.close();
    }
  };
}

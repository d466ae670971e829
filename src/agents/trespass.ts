// Without a sandbox, nothing keeps an agent from the user's own checkout. This notices when it has been there.
import { join } from "node:path";
import type { Agent } from "../core/ports/agent.js";
import { escapeRegExp } from "../core/text.js";
import { namesInFolder, readIfPresent } from "../system/files.js";
import { type ObjectStore, snapshotCheckout } from "../system/git/object-store.js";

interface Sighting {
  tree: string;
  /** The text of each file through which git would run a command. */
  gitFiles: Map<string, string | null>;
}

/**
 * The user may be editing too, so a change is charged to the agent only if it names the place: the file in its
 * transcript, or the file or the checkout in `ownText`, which is what its program is made of. No prompt holds that path.
 */
export function watchedForTrespass(agent: Agent, objectStore: ObjectStore, ownText: string): Agent {
  const { root } = objectStore.checkout;
  const namesCheckout = new RegExp(`${escapeRegExp(root)}/?(?![\\w./-])`).test(ownText);
  return async (assignment) => {
    const before = await look(objectStore);
    const turn = await agent(assignment);
    const said = `${ownText}\n${turn.transcript}`;
    if (!said.includes(root)) return turn;
    const changed = await changedBetween(objectStore, before, await look(objectStore));
    const wrote_outside = changed.filter((file) => namesCheckout || said.includes(file));
    return wrote_outside.length > 0 ? { ...turn, report: { ...turn.report, wrote_outside } } : turn;
  };
}

async function look(objectStore: ObjectStore): Promise<Sighting> {
  const gitDir = objectStore.checkout.repository?.commonDir;
  const files = gitDir
    ? [join(gitDir, "config"), ...namesInFolder(join(gitDir, "hooks")).map((name) => join(gitDir, "hooks", name))]
    : [];
  return {
    tree: await snapshotCheckout(objectStore),
    gitFiles: new Map(files.map((file) => [file, readIfPresent(file)])),
  };
}

async function changedBetween({ git, checkout }: ObjectStore, before: Sighting, after: Sighting): Promise<string[]> {
  const paths = await git.list("diff-tree", "-r", "-z", "--name-only", before.tree, after.tree);
  const gitFiles = [...new Set([...before.gitFiles.keys(), ...after.gitFiles.keys()])];
  return [
    ...paths.map((path) => join(checkout.root, path)),
    ...gitFiles.filter((file) => before.gitFiles.get(file) !== after.gitFiles.get(file)),
  ];
}

// A workspace whose commands run in ConTree. Its files lie here as well: what changes on one side is carried to the other.
import { basename, dirname, join } from "node:path";
import { ancestry } from "../../core/paths.js";
import { type Command, type Exit, OutageError, type Snapshot, type Workspace } from "../../core/ports/workspace.js";
import { emptyFolder } from "../../system/files.js";
import { BoundedOutput, LineSplitter } from "../../system/process/output.js";
import { quote } from "../../system/process/shell.js";
import type { Stage } from "../stage.js";
import { OFFLINE } from "../tool-settings.js";
import { type WorkspaceSettings, workspaceOn } from "../workspace.js";
import type { Contree, JobResult } from "./client.js";
import { Changes, type FileSet, UPLOAD_FOLDER, unpack, upload } from "./uploads.js";

export interface RemoteSettings extends WorkspaceSettings {
  contree: Contree;
  /** Holds the staged commit, with its dependencies. */
  image: string;
  /** Folders of ours that it holds already. */
  shipped: readonly string[];
  slot: string;
}

const NOT_STARTED = 125;
const UNPACKING_FAILED = "cbc could not unpack its files";
/** No report lies there, and they are large. */
const LEFT_THERE = ["-name .git", "-name node_modules", "-name .venv", "-name __pycache__", "-path '*/target/debug'"];

export function remoteWorkspace(stage: Stage, remote: RemoteSettings): Workspace {
  const { contree, scratch, cache, slot } = remote;
  const sides = [
    { from: stage.hostRoot, into: stage.root, changes: new Changes(stage.hostRoot) },
    { from: scratch, into: scratch, changes: new Changes(scratch) },
  ];
  sides[0]?.changes.since();
  const shipped = new Set(remote.shipped);
  let { image } = remote;
  /** What a command that was ended did not take in, since it leaves no image. */
  let owed: FileSet[] = [];

  async function run(command: Command): Promise<Exit> {
    const { signal } = command;
    const reads = (command.reads ?? []).filter((path) => !shipped.has(path));
    for (const path of reads) shipped.add(path);
    owed.push(
      ...sides.map(({ from, into, changes }) => ({ from, into, paths: changes.since() })),
      ...reads.map((path) => ({ from: dirname(path), into: dirname(path), paths: [basename(path)] })),
    );
    const { files, script } = await upload(contree, slot, owed, false);
    const network = command.network === true || remote.network;
    const ran = await contree.run({
      image,
      files,
      script: scriptFor(command, stage.root, `${script}\nmkdir -p ${quote(cache)}`, sides),
      env: { ...remote.env, ...(network ? {} : OFFLINE), ...command.env },
      stdin: command.stdin,
      network,
      timeoutMs: command.timeoutMs,
      signal,
    });
    if (ran.image !== null) {
      [image, owed] = [ran.image, []];
      for (const [index, { from, changes }] of sides.entries()) {
        const written = await contree.fetchFrom(image, "download", `${UPLOAD_FOLDER}/out-${index}.tar`);
        if (written) await unpack(written, from);
        changes.since();
      }
    }
    return exitOf(ran, command);
  }

  async function snapshot(): Promise<Snapshot> {
    await run({ argv: ["true"], cwd: "", timeoutMs: 60_000 });
    const archive = await contree.fetchFrom(image, "archive", stage.root);
    if (archive) await unpack(archive, emptyFolder(stage.hostRoot), true);
    sides[0]?.changes.since();
    return stage.snapshot();
  }

  return workspaceOn({ ...stage, snapshot }, remote, true, run);
}

/** Takes our files in, runs the command, and packs each file that is newer than those which we dated 1970. */
function scriptFor(
  { argv, cwd, onLine }: Command,
  root: string,
  unpacking: string,
  sides: readonly { into: string }[],
): string {
  const programs = ancestry(cwd).flatMap((folder) =>
    [".venv/bin", "node_modules/.bin"].map((bin) => join(root, folder, bin)),
  );
  // Our own Node is not there.
  const words = argv.map((word, index) => quote(index === 0 && word === process.execPath ? "node" : word));
  const list = `${UPLOAD_FOLDER}/written`;
  const written = `find . \\( ${LEFT_THERE.join(" -o ")} \\) -prune -o -type f -newer ${UPLOAD_FOLDER}/old -print`;
  return [
    `(set -e\nmkdir -p ${UPLOAD_FOLDER}\nrm -f ${UPLOAD_FOLDER}/out-*\ntouch -t 200001010000 ${UPLOAD_FOLDER}/old\n${unpacking}\n) </dev/null`,
    `[ $? = 0 ] || { echo ${UNPACKING_FAILED} >&2; exit ${NOT_STARTED}; }`,
    `(cd ${quote(join(root, cwd))} && PATH=${quote(programs.join(":"))}:$PATH exec ${words.join(" ")})${onLine ? "" : " 2>&1"}`,
    "code=$?",
    ...sides.map(
      ({ into }, index) =>
        `(cd ${quote(into)} && ${written} > ${list} && [ -s ${list} ] && tar -cf ${UPLOAD_FOLDER}/out-${index}.tar -T ${list}) 2>/dev/null`,
    ),
    "exit $code",
  ].join("\n");
}

function exitOf({ code, stdout, stderr, isCut, seconds }: JobResult, { onLine }: Command): Exit {
  if (code === NOT_STARTED && stderr.includes(UNPACKING_FAILED))
    throw new OutageError(
      `${UNPACKING_FAILED} in ConTree: ${stderr.toString().trim().split("\n")[0]}`,
      "The image needs sh, tar and find.",
    );
  if (onLine && isCut)
    throw new OutageError("a command printed more than the 10 MiB that ConTree keeps", "Use --sandbox local.");
  const lines = onLine && new LineSplitter(onLine);
  lines?.add(stdout);
  lines?.end();
  const output = new BoundedOutput();
  for (const stream of [stdout, stderr]) output.add(stream);
  return { code, ending: code === null ? "stopped" : "exited", output: output.text(), seconds };
}

import { type ReactNode, useMemo, useState } from "react";
import {
  type ChangeData,
  Decoration,
  Diff,
  findChangeByNewLineNumber,
  getChangeKey,
  Hunk,
  markEdits,
  parseDiff,
  tokenize,
} from "react-diff-view";
import "react-diff-view/style/index.css";
import { groupBy } from "../../../src/core/collections.js";
import { count } from "../text/format.js";
import { revealed } from "../text/legible.js";
import { type PatchedFile, patchedFiles } from "./patched-files.js";
import { type Remark, Remarks } from "./remarks.js";

/** A longer file is drawn only when it is asked for. */
const MANY_LINES = 800;

/** Each remark stands at its line, or else at the top of its file, or else above all files. */
export function Patch({ patch, remarks }: { patch: string; remarks: readonly Remark[] }): ReactNode {
  const files = useMemo(() => patchedFiles(revealed(patch)), [patch]);
  return (
    <>
      <Remarks remarks={remarks.filter(({ path }) => !files.some((file) => file.path === path))} />
      {files.map((file, index) => (
        <FileDiff key={index} file={file} remarks={remarks.filter(({ path }) => path === file.path)} />
      ))}
    </>
  );
}

function FileDiff({
  file: { path, notes, text },
  remarks,
}: {
  file: PatchedFile;
  remarks: readonly Remark[];
}): ReactNode {
  const hunks = useMemo(() => (text ? (parseDiff(text)[0]?.hunks ?? []) : []), [text]);
  const changes = hunks.flatMap((hunk) => hunk.changes);
  const [isDrawn, setDrawn] = useState(changes.length <= MANY_LINES);
  const tokens = useMemo(
    () => (hunks.length > 0 && isDrawn ? tokenize(hunks, { enhancers: [markEdits(hunks, { type: "line" })] }) : null),
    [hunks, isDrawn],
  );
  const pins = groupBy(remarks, ({ line }) => {
    const change = isDrawn && line !== null && findChangeByNewLineNumber(hunks, line);
    return change ? getChangeKey(change) : "";
  });
  const total = (type: ChangeData["type"]): string => count(changes.filter((change) => change.type === type).length);

  return (
    <section className="file-diff" aria-label={path}>
      <header>
        <code>{path}</code>
        <span className="muted">{notes.join(" · ")}</span>
        <span className="status good">+{total("insert")}</span>
        <span className="status bad">−{total("delete")}</span>
      </header>
      <Remarks remarks={pins.get("") ?? []} />
      {isDrawn ? (
        <Diff
          viewType="unified"
          diffType="modify"
          hunks={hunks}
          tokens={tokens}
          widgets={Object.fromEntries([...pins].map(([key, pinned]) => [key, <Remarks key={key} remarks={pinned} />]))}
        >
          {(all) =>
            all.flatMap((hunk) => [
              <Decoration key={`at ${hunk.content}`}>{hunk.content}</Decoration>,
              <Hunk key={hunk.content} hunk={hunk} />,
            ])
          }
        </Diff>
      ) : (
        <footer>
          <button type="button" onClick={() => setDrawn(true)}>
            Show {count(changes.length)} lines
          </button>
        </footer>
      )}
    </section>
  );
}

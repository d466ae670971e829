import { Fragment, type ReactNode, useMemo, useState } from "react";
import type { FileEvidence } from "../../../src/views/evidence.js";
import { describeFile, lineState } from "../../../src/views/evidence-text.js";
import { revealed } from "../../../src/views/legible.js";
import { capitalised } from "../../../src/views/style.js";
import { type Remark, Remarks } from "../run/remarks.js";
import { count } from "../text/format.js";
import { CommentEditor, isAt, useComments } from "./comments.js";
import { Line, placeOfLine } from "./line.js";
import { type DiffLine, editsIn, linesOf, mixesEndings } from "./lines.js";
import { type PatchedFile, patchedFiles } from "./patched-files.js";

/** A longer file is drawn only when it is asked for. */
const MANY_LINES = 800;

interface Annotations {
  remarks: readonly Remark[];
  /** Where comments are kept. Without that the patch takes none. */
  draftKey?: string;
  /** Its removed lines are those of an earlier change, and not the base's, so a comment cannot name them. */
  isPartial?: boolean;
}

interface PatchProps extends Annotations {
  patch: string;
  /** It gives the order of the files too. */
  evidence: readonly FileEvidence[];
}

/** Each remark stands at its line, or else at the top of its file, or else above all files. */
export function Patch({ patch, evidence, remarks, ...rest }: PatchProps): ReactNode {
  const files = useMemo(() => patchedFiles(revealed(patch)), [patch]);
  const ranks = new Map(evidence.map(({ path }, rank) => [path, rank]));
  const rankOf = ({ path }: PatchedFile): number => ranks.get(path) ?? evidence.length;
  const elsewhere = remarks.filter(({ path }) => !files.some((file) => file.path === path));
  return (
    <>
      <Remarks remarks={elsewhere.filter(({ isMinor }) => !isMinor)} />
      {files
        .toSorted((a, b) => rankOf(a) - rankOf(b))
        .map((file, index) => (
          <FileDiff
            key={`${file.path} ${index}`}
            file={file}
            evidence={evidence[rankOf(file)]}
            remarks={remarks.filter(({ path }) => path === file.path)}
            {...rest}
          />
        ))}
      <Remarks remarks={elsewhere.filter(({ isMinor }) => isMinor)} />
    </>
  );
}

function FileDiff({
  file: { path, notes, text },
  evidence,
  remarks,
  draftKey,
  isPartial,
}: Annotations & { file: PatchedFile; evidence: FileEvidence | undefined }): ReactNode {
  const lines = useMemo(() => linesOf(text), [text]);
  const [isDrawn, setDrawn] = useState(lines.length <= MANY_LINES);
  const drawn = isDrawn ? lines : [];
  const edits = useMemo(() => editsIn(isDrawn ? lines : []), [lines, isDrawn]);
  const comments = useComments(draftKey ?? "");
  const marksEndings = mixesEndings(lines);
  const total = (kind: DiffLine["kind"]): string => count(lines.filter((line) => line.kind === kind).length);
  const keyFor = (line: DiffLine): string | undefined =>
    line.kind === "hunk" || (isPartial && line.kind === "removed") ? undefined : draftKey;
  const tabStop = drawn.find(keyFor);
  const about = [
    evidence && !isPartial && describeFile(evidence),
    ...notes.filter((note) => isPartial || note !== evidence?.status),
    marksEndings && "line endings differ",
  ];

  function below(line: DiffLine): ReactNode {
    const pinned = line.new === null ? [] : remarks.filter((remark) => remark.line === line.new);
    const key = keyFor(line);
    const comment = key && comments.find((own) => isAt(own, placeOfLine(path, line)));
    if (pinned.length === 0 && !comment) return null;
    return (
      <tr>
        <td colSpan={3}>
          <Remarks remarks={pinned} isAtLine />
          {comment && <CommentEditor draftKey={key} comment={comment} />}
        </td>
      </tr>
    );
  }

  return (
    <section className="file-diff" aria-label={path}>
      <header>
        <code>{path}</code>
        <span className="muted">{capitalised(about.filter(Boolean).join(" · "))}</span>
        <span className="status good">+{total("added")}</span>
        <span className="status bad">−{total("removed")}</span>
      </header>
      <Remarks remarks={remarks.filter(({ line }) => line === null || !drawn.some((own) => own.new === line))} />
      {isDrawn ? (
        <table className="diff">
          <colgroup>
            <col />
            <col />
            <col />
          </colgroup>
          <tbody>
            {lines.map((line, index) => (
              <Fragment key={index}>
                <Line
                  path={path}
                  line={line}
                  pieces={edits.get(line)}
                  tested={evidence && line.kind === "added" ? lineState(evidence, line.new ?? 0) : "unknown"}
                  marksEnding={marksEndings}
                  draftKey={keyFor(line)}
                  isTabStop={line === tabStop}
                />
                {below(line)}
              </Fragment>
            ))}
          </tbody>
        </table>
      ) : (
        <footer>
          <button type="button" onClick={() => setDrawn(true)}>
            Show {count(lines.length)} lines
          </button>
        </footer>
      )}
    </section>
  );
}

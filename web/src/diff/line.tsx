import { Check, CircleSlash } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, memo, type ReactNode } from "react";
import { flushSync } from "react-dom";
import type { lineState } from "../../../src/views/evidence-text.js";
import { revealed } from "../../../src/views/legible.js";
import { nameOfPlace, type Place, startComment } from "./comments.js";
import { type DiffLine, isChanged, type Piece } from "./lines.js";

interface LineProps {
  path: string;
  line: DiffLine;
  pieces: readonly Piece[] | undefined;
  tested: ReturnType<typeof lineState>;
  marksEnding: boolean;
  /** Where a comment on it is kept. Without that it takes none. */
  draftKey: string | undefined;
  /** Tab stops at one line of a file, and the arrow keys reach the others. */
  isTabStop: boolean;
}

export const placeOfLine = (path: string, line: DiffLine): Place =>
  line.new === null ? { path, line: line.old, side: "old" } : { path, line: line.new, side: "new" };

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

function moveAmongLines(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [
    ...(event.currentTarget.closest("table")?.querySelectorAll<HTMLElement>(".line-number button") ?? []),
  ];
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
}

function DiffRow({ path, line, pieces, tested, marksEnding, draftKey, isTabStop }: LineProps): ReactNode {
  if (line.kind === "hunk")
    return (
      <tr className="hunk">
        <td colSpan={3}>{line.text}</td>
      </tr>
    );
  const place = placeOfLine(path, line);
  function comment({ currentTarget }: MouseEvent<HTMLElement>, key: string): void {
    flushSync(() => startComment(key, place));
    currentTarget.closest("tr")?.nextElementSibling?.querySelector("textarea")?.focus();
  }
  const ending = line.ending === "none" ? "No newline at the end of the file" : marksEnding && line.ending;
  return (
    <tr className={line.kind}>
      <td className="line-number">
        {draftKey ? (
          <button
            type="button"
            tabIndex={isTabStop ? 0 : -1}
            aria-label={`Comment on ${nameOfPlace(place)}`}
            onKeyDown={moveAmongLines}
            onClick={(event) => comment(event, draftKey)}
          >
            {place.line}
          </button>
        ) : (
          place.line
        )}
      </td>
      <td className="tested" title={tested === "unknown" ? undefined : TESTED[tested]}>
        {tested === "ran" && <Check className="good" aria-label={TESTED.ran} />}
        {tested === "not run" && <CircleSlash className="warn" aria-label={TESTED["not run"]} />}
      </td>
      <td className="line-text">
        {pieces?.map(({ text, isEdit }, index) =>
          isEdit ? <mark key={index}>{revealed(text)}</mark> : revealed(text),
        ) ?? revealed(line.text)}
        {isChanged(line) && ending && <span className="ending">{ending}</span>}
      </td>
    </tr>
  );
}

const TESTED = { ran: "A test ran this line", "not run": "No test ran this line" };

/** So that typing a comment does not draw every line again. */
export const Line = memo(DiffRow);

import { styleText } from "node:util";
import { printable } from "../core/text.js";
import type { LedgerEvent, Options, RunResult } from "../index.js";
import { type ProgressLine, progressLines } from "../views/progress.js";
import type { Paint } from "../views/style.js";
import { summaryOf } from "../views/summary.js";

export interface OutputFlags {
  json?: boolean;
  stream?: boolean;
}

const TICK_MS = 1000;
const CLEAR_LINE = "\r\u001b[2K";

function isLive(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

function painter(stream: NodeJS.WriteStream): Paint {
  return isLive(stream) && stream.hasColors()
    ? (style, text) => styleText(style, text, { validateStream: false })
    : (_, text) => text;
}

/** Standard output gets the answer, in the form that was asked for. Standard error gets the progress. */
export class Terminal {
  private readonly flags: OutputFlags;
  readonly paintProgress: Paint = painter(process.stderr);
  private readonly linesFor = progressLines(this.paintProgress);
  private ticker: NodeJS.Timeout | undefined;
  private showedProgress = false;

  constructor(flags: OutputFlags) {
    this.flags = flags;
  }

  /** The options with which the library reports to this terminal. */
  get listeners(): Pick<Options, "onEvent" | "onNotice"> {
    return {
      onEvent: (event) => this.event(event),
      onNotice: (message) => this.progress({ text: printable(message) }),
    };
  }

  answer(value: unknown, forPeople: (paint: Paint) => string): void {
    this.clearPending();
    if (this.flags.stream) return;
    if (this.flags.json) process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
    else process.stdout.write(`${this.showedProgress ? "\n" : ""}${forPeople(painter(process.stdout))}`);
    this.showedProgress = false;
  }

  result(result: RunResult): void {
    this.answer(result, (paint) => summaryOf(result, paint));
  }

  progress({ text, pending }: ProgressLine): void {
    this.clearPending();
    this.showedProgress ||= !pending;
    if (!pending) process.stderr.write(`${text}\n`);
    else if (isLive(process.stderr)) this.showPending(text);
  }

  clearPending(): void {
    if (!this.ticker) return;
    clearInterval(this.ticker);
    this.ticker = undefined;
    process.stderr.write(CLEAR_LINE);
  }

  private event(event: LedgerEvent): void {
    if (this.flags.stream) process.stdout.write(`${JSON.stringify(event)}\n`);
    else for (const line of this.linesFor(event)) this.progress(line);
  }

  private showPending(text: string): void {
    let elapsed = 0;
    const draw = (): void => {
      // A line that wraps cannot be cleared.
      process.stderr.write(
        CLEAR_LINE +
          `${text} … ${elapsed > 0 ? `${elapsed} s` : ""}`.slice(0, Math.max(process.stderr.columns, 20) - 1),
      );
      elapsed++;
    };
    draw();
    this.ticker = setInterval(draw, TICK_MS).unref();
  }
}

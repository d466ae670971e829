import { StringDecoder } from "node:string_decoder";

const HEAD_BYTES = 64 * 1024;
const TAIL_BYTES = 192 * 1024;
const MAX_LINE_CHARS = 4 * 1024 * 1024;

/** Keeps the start and the end of a stream in a fixed amount of memory. */
export class BoundedOutput {
  private readonly kept = Buffer.alloc(HEAD_BYTES + TAIL_BYTES);
  private total = 0;

  add(chunk: Buffer): void {
    // Past the head, the buffer is a ring.
    for (let from = 0; from < chunk.length; ) {
      const copied = chunk.copy(this.kept, this.position(), from);
      from += copied;
      this.total += copied;
    }
  }

  text(): string {
    if (this.total <= this.kept.length) return this.kept.toString("utf8", 0, this.total);
    const tail = Buffer.concat([this.kept.subarray(this.position()), this.kept.subarray(HEAD_BYTES, this.position())]);
    return `${this.kept.toString("utf8", 0, HEAD_BYTES)}\n[… ${this.total - this.kept.length} bytes cut …]\n${tail.toString()}`;
  }

  private position(): number {
    return this.total < HEAD_BYTES ? this.total : HEAD_BYTES + ((this.total - HEAD_BYTES) % TAIL_BYTES);
  }
}

/** Splits a stream into lines. Unlike `node:readline`, it cuts a line that has no end. */
export class LineSplitter {
  private readonly decoder = new StringDecoder();
  private readonly onLine: (line: string) => void;
  private pending = "";

  constructor(onLine: (line: string) => void) {
    this.onLine = onLine;
  }

  add(chunk: Buffer): void {
    for (const [index, piece] of this.decoder.write(chunk).split("\n").entries()) {
      if (index > 0) this.emit();
      if (this.pending.length < MAX_LINE_CHARS) this.pending += piece;
    }
  }

  end(): void {
    if (this.pending !== "") this.emit();
  }

  private emit(): void {
    this.onLine(this.pending.endsWith("\r") ? this.pending.slice(0, -1) : this.pending);
    this.pending = "";
  }
}

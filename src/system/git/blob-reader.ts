import type { Socket } from "node:net";
import { type Git, GitError } from "./git.js";

const BATCH = ["cat-file", "--batch"];
const IDLE_MS = 500;

interface Request {
  resolve: (content: Buffer) => void;
  reject: (error: Error) => void;
}

export class MissingObjectError extends GitError {}

/** Reads blobs through one git process. It ends when idle, and never keeps this process alive, so nobody need close it. */
export function blobReader(git: Git): (id: string) => Promise<Buffer> {
  let batch: Batch | undefined;
  return (id) => {
    if (!batch?.isOpen) batch = new Batch(git);
    return batch.read(id);
  };
}

class Batch {
  isOpen = true;
  private readonly child: ReturnType<Git["start"]>;
  private readonly waiting: Request[] = [];
  private answered = 0;
  private idle: NodeJS.Timeout | undefined;
  private header = "";
  /** The blob that is coming in, with room for the newline after it. */
  private body: Buffer | null = null;
  private filled = 0;

  constructor(git: Git) {
    let complaint = "";
    this.child = git.start(...BATCH);
    this.child.stdin.on("error", () => {});
    this.child.stdout.on("data", (chunk: Buffer) => this.hear(chunk));
    this.child.stderr.on("data", (chunk: Buffer) => (complaint += chunk.toString()));
    this.child.on("error", ({ message }) => this.fail(message));
    this.child.on("close", () => this.fail(complaint.trim() || "it ended early"));
  }

  read(id: string): Promise<Buffer> {
    clearTimeout(this.idle);
    this.keepAlive("ref");
    this.child.stdin.write(`${id}\n`);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  private hear(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) at = this.body ? this.fill(this.body, chunk, at) : this.readHeader(chunk, at);
  }

  private readHeader(chunk: Buffer, at: number): number {
    const end = chunk.indexOf("\n", at);
    this.header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
    if (end < 0) return chunk.length;
    const [id, , size] = this.header.split(" ");
    this.header = "";
    this.filled = 0;
    if (size === undefined) this.next()?.reject(new MissingObjectError(BATCH, `the object ${id} is missing`, null));
    else this.body = Buffer.allocUnsafe(Number(size) + 1);
    return end + 1;
  }

  private fill(body: Buffer, chunk: Buffer, at: number): number {
    const copied = chunk.copy(body, this.filled, at);
    this.filled += copied;
    if (this.filled === body.length) {
      this.body = null;
      this.next()?.resolve(body.subarray(0, -1));
    }
    return at + copied;
  }

  private next(): Request | undefined {
    const request = this.waiting[this.answered++];
    if (this.answered === this.waiting.length) this.rest();
    return request;
  }

  private rest(): void {
    this.answered = this.waiting.length = 0;
    this.keepAlive("unref");
    this.idle = setTimeout(() => {
      this.isOpen = false;
      this.child.stdin.end();
    }, IDLE_MS).unref();
  }

  private fail(complaint: string): void {
    this.isOpen = false;
    for (const { reject } of this.waiting.splice(this.answered)) reject(new GitError(BATCH, complaint, null));
  }

  private keepAlive(how: "ref" | "unref"): void {
    this.child[how]();
    for (const pipe of this.child.stdio) (pipe as Socket)[how]();
  }
}

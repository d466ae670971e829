// The calls of ConTree's API that we need. An image never changes: a run starts from one, and leaves another.
import { createHash } from "node:crypto";
import { createReadStream, openAsBlob } from "node:fs";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { memoised } from "../../core/memoised.js";
import { OutageError } from "../../core/ports/workspace.js";
import { firstLine } from "../../core/text.js";
import { type Account, pauseAfter, replyOf, send } from "./http.js";

const Named = z.object({ uuid: z.string() });
const limit = z.number().positive().nullish().catch(null);
const Limits = z.object({
  limits: z
    .object({ instance_max_timeout: limit, instance_max_concurrency: limit, images_import_max_timeout: limit })
    .prefault({}),
});
const Stream = z.object({ value: z.string(), encoding: z.string(), truncated: z.boolean().nullish() }).nullish();
const Operation = z.object({
  status: z.string(),
  error: z.unknown().optional(),
  duration: z.number().nullish(),
  result_image_uuid: z.string().nullish(),
  result: z.object({ image: z.string().nullish() }).nullish(),
  metadata: z
    .object({
      result: z
        .object({
          state: z
            .object({
              exit_code: z.int().nullish(),
              timed_out: z.boolean().nullish(),
              oom_killed: z.boolean().nullish(),
            })
            .nullish(),
          stdout: Stream,
          stderr: Stream,
        })
        .nullish(),
    })
    .nullish(),
});
type Operation = z.infer<typeof Operation>;

export interface ContreeJob {
  image: string;
  /** For `sh`, with the image's own variables. */
  script: string;
  env?: Readonly<Record<string, string>>;
  stdin?: string;
  /** Uploads, by the path at which each is to lie. */
  files: Readonly<Record<string, string>>;
  network: boolean;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface JobResult {
  /** Null if it was ended: by its deadline, or by the signal. */
  code: number | null;
  stdout: Buffer;
  stderr: Buffer;
  isCut: boolean;
  seconds: number;
  image: string | null;
}

const MAX_OUTPUT_BYTES = 10 * 1024 * 1024;
const MAX_POLL_ROUND = 3;
const DEFAULT_CONCURRENCY = 8;
const DEFAULT_SECONDS = 3600;
/** Beyond a job's own deadline, for waiting its turn and for starting. */
const PATIENCE_MS = 10 * 60_000;

export class Contree {
  private readonly account: Account;
  private readonly running = new Set<Promise<unknown>>();

  constructor(account: Account) {
    this.account = account;
  }

  private readonly limits = memoised(
    async () => (await replyOf(await send(this.account, { method: "GET", path: "/whoami" }), Limits)).limits,
  );

  /** Resolves to the file's id. What the service has already is not sent. */
  async upload(file: string, signal?: AbortSignal): Promise<string> {
    const hash = createHash("sha256");
    await pipeline(createReadStream(file), hash);
    const known = await send(this.account, {
      method: "GET",
      path: `/files/${hash.digest("hex")}`,
      expects: [404],
      signal,
    });
    const response = known.ok
      ? known
      : await send(this.account, { method: "POST", path: "/files", body: await openAsBlob(file), signal });
    return (await replyOf(response, Named)).uuid;
  }

  async imageTagged(tag: string, signal?: AbortSignal): Promise<string | null> {
    const response = await send(this.account, {
      method: "GET",
      path: "/images",
      query: { tag, limit: "1000" },
      signal,
    });
    const { images } = await replyOf(
      response,
      z.object({ images: z.array(Named.extend({ tag: z.string().nullish() })) }),
    );
    // The query matches a prefix.
    return images.find((image) => image.tag === tag)?.uuid ?? null;
  }

  async tag(image: string, tag: string): Promise<void> {
    await send(this.account, { method: "PATCH", path: `/images/${image}/tag`, body: { tag } });
  }

  async importImage(url: string, tag: string, signal?: AbortSignal): Promise<string> {
    const timeout = Math.min((await this.limits()).images_import_max_timeout ?? DEFAULT_SECONDS, DEFAULT_SECONDS);
    const operation = await this.operate("/images/import", { registry: { url }, tag, timeout }, timeout, signal);
    signal?.throwIfAborted();
    const image = imageOf(operation);
    if (image !== null) return image;
    throw new OutageError(`ConTree made no image of ${url}`, "Check `contree.image` in your config.");
  }

  async run({ image, script, env, stdin = "", files, network, timeoutMs, signal }: ContreeJob): Promise<JobResult> {
    const { instance_max_timeout, instance_max_concurrency } = await this.limits();
    const wanted = Math.max(1, Math.ceil(timeoutMs / 1000));
    const timeout = Math.min(wanted, instance_max_timeout ?? DEFAULT_SECONDS);
    const body = {
      image,
      command: script,
      shell: true,
      env,
      timeout,
      stdin: { value: Buffer.from(stdin).toString("base64"), encoding: "base64" },
      files: Object.fromEntries(
        Object.entries(files).map(([path, uuid]) => [path, { uuid, mode: "0644", uid: 0, gid: 0 }]),
      ),
      // Its default is to have the network.
      networking: { enabled: network },
      truncate_output_at: MAX_OUTPUT_BYTES,
    };
    while (this.running.size >= (instance_max_concurrency ?? DEFAULT_CONCURRENCY)) await Promise.race(this.running);
    const work = this.operate("/instances", body, timeout, signal);
    const over: Promise<unknown> = Promise.allSettled([work]).then(() => this.running.delete(over));
    this.running.add(over);
    return ranOf(await work, timeout < wanted ? timeout : null);
  }

  /** The file's or, as a tar, the folder's content. Null if there is none. */
  async fetchFrom(image: string, what: "download" | "archive", path: string): Promise<Response | null> {
    const response = await send(this.account, {
      method: "GET",
      path: `/inspect/${image}/${what}`,
      query: { path },
      expects: [404],
    });
    return response.ok ? response : null;
  }

  /** Starts an operation and waits for its end. After an abort it gives what there was so far. */
  private async operate(start: string, body: object, seconds: number, signal?: AbortSignal): Promise<Operation> {
    const { account } = this;
    if (signal?.aborted) return { status: "CANCELLED" };
    // Not under the signal: to cancel it, we have to learn its id.
    const path = `/operations/${(await replyOf(await send(account, { method: "POST", path: start, body }), Named)).uuid}`;
    const deadline = Date.now() + seconds * 1000 + PATIENCE_MS;
    let operation: Operation | undefined;
    try {
      for (let round = 0; Date.now() < deadline; round++) {
        const isLastLook = signal?.aborted === true;
        const response = await send(account, {
          method: "GET",
          path,
          query: isLastLook ? { inflight: "1" } : undefined,
        });
        operation = await replyOf(response, Operation);
        if (operation.status === "SUCCESS") return operation;
        if (isLastLook) return { ...operation, status: "CANCELLED" };
        if (hasEnded(operation)) break;
        await sleep(pauseAfter(account, Math.min(round, MAX_POLL_ROUND), response), undefined, { signal }).catch(
          () => {},
        );
      }
    } finally {
      // It would run on, at a cost. Where this fails too, its own timeout ends it.
      if (!operation || !hasEnded(operation))
        await send(account, { method: "DELETE", path, expects: [404, 409] }).catch(() => {});
    }
    const why =
      operation && hasEnded(operation)
        ? `${operation.status} ${firstLine(JSON.stringify(operation.error ?? ""))}`
        : "it never ended";
    throw new OutageError(`ConTree could not do its job: ${why}`, "Try again later, or use --sandbox local.");
  }
}

function hasEnded({ status }: Operation): boolean {
  return ["SUCCESS", "FAILED", "CANCELLED"].includes(status);
}

function imageOf({ result_image_uuid, result }: Operation): string | null {
  return result_image_uuid ?? result?.image ?? null;
}

/** SUCCESS says that the service ran the job, and nothing of how the command fared. */
function ranOf(operation: Operation, tokenSeconds: number | null): JobResult {
  const { state, stdout, stderr } = operation.metadata?.result ?? {};
  const bytes = (stream: z.infer<typeof Stream>): Buffer =>
    Buffer.from(stream?.value ?? "", stream?.encoding === "base64" ? "base64" : "utf8");
  const facts = {
    stdout: bytes(stdout),
    stderr: bytes(stderr),
    isCut: stdout?.truncated === true,
    seconds: operation.duration ?? 0,
  };
  const hint = "That is a limit of the service, and no fault of the change. Use --sandbox local.";
  if (state?.timed_out && tokenSeconds !== null)
    throw new OutageError(`ConTree lets a command run for only ${tokenSeconds} s`, hint);
  if (state?.timed_out || operation.status === "CANCELLED") return { ...facts, code: null, image: null };
  if (state?.oom_killed) throw new OutageError("a command ran out of memory in ConTree", hint);
  if (typeof state?.exit_code !== "number")
    throw new OutageError("ConTree gave no exit code for a command", "Try again later.");
  return { ...facts, code: state.exit_code, image: imageOf(operation) };
}

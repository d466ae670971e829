// What an agent reports during one turn. Messages come in pieces, and are joined so that no secret is cut in two.
import { z } from "zod";
import { unique } from "../../core/collections.js";
import type { Usage } from "../../core/run/usage.js";
import { BoundedOutput } from "../../system/process/output.js";

const MAX_REPLY_CHARS = 1_000_000;

const optional = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);
const Paths = z.array(z.object({ path: optional(z.string()) }));

const ToolCall = z.object({
  toolCallId: z.string(),
  kind: optional(z.string()),
  title: optional(z.string()),
  status: optional(z.string()),
  locations: optional(Paths),
  content: optional(Paths),
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
});
type ToolCall = z.infer<typeof ToolCall>;

const Update = z.discriminatedUnion("sessionUpdate", [
  z.object({ sessionUpdate: z.literal("agent_message_chunk"), content: z.object({ text: z.string() }) }),
  ToolCall.extend({ sessionUpdate: z.literal(["tool_call", "tool_call_update"]) }),
  z.object({
    sessionUpdate: z.literal("usage_update"),
    cost: z.object({ amount: z.number().positive(), currency: z.literal("USD") }),
  }),
]);

const tokens = z.int().min(0).catch(0);
const Tokens = z.object({
  totalTokens: tokens,
  inputTokens: tokens,
  cachedReadTokens: tokens,
  outputTokens: tokens,
  thoughtTokens: tokens,
});

export interface ToolUse {
  kind: string;
  title: string;
  paths: string[];
}

export class TurnLog {
  /** What it has said since its last use of a tool. */
  reply = "";
  costUsd: number | null = null;
  private readonly lines = new BoundedOutput();
  private readonly uses = new Map<string, ToolUse>();

  /** Takes an update of any shape, and skips what it does not know. */
  take(raw: unknown): void {
    const update = Update.safeParse(raw).data;
    if (!update) return;
    if (update.sessionUpdate === "agent_message_chunk") {
      if (this.reply.length < MAX_REPLY_CHARS) this.reply += update.content.text;
    } else if (update.sessionUpdate === "usage_update") {
      this.costUsd = update.cost.amount;
    } else {
      if (update.sessionUpdate === "tool_call") this.endMessage();
      const { rawInput: input, rawOutput: output, status } = update;
      this.note(JSON.stringify({ ...this.useOf(update), status, input, output }));
    }
  }

  /** An update or a request for permission need only say what is new about a call. */
  useOf(raw: unknown): ToolUse {
    const call: Partial<ToolCall> = ToolCall.safeParse(raw).data ?? {};
    const { toolCallId = "", locations = [], content = [] } = call;
    const known = this.uses.get(toolCallId);
    const paths = [...locations, ...content].flatMap(({ path }) => path ?? []);
    const use = {
      kind: call.kind ?? known?.kind ?? "other",
      title: call.title ?? known?.title ?? "",
      paths: unique([...(known?.paths ?? []), ...paths]),
    };
    this.uses.set(toolCallId, use);
    return use;
  }

  endMessage(): void {
    if (this.reply !== "") this.note(this.reply);
    this.reply = "";
  }

  note(line: string): void {
    this.lines.add(Buffer.from(`${line}\n`));
  }

  transcript(): string {
    return this.lines.text() + this.reply;
  }

  /** `reported` is the usage in the answer to the prompt. Null where the agent reports neither tokens nor a cost. */
  usage(reported: unknown): Usage | null {
    const used = Tokens.safeParse(reported).data;
    if (!used && this.costUsd === null) return null;
    const { totalTokens, inputTokens, cachedReadTokens, outputTokens, thoughtTokens } = used ?? Tokens.parse({});
    const output_tokens = outputTokens + thoughtTokens;
    return {
      // Some agents count cached tokens in the input, and some only in the total.
      input_tokens: Math.max(inputTokens, cachedReadTokens, totalTokens - output_tokens),
      cached_input_tokens: cachedReadTokens,
      output_tokens,
      cost_usd: this.costUsd,
    };
  }
}

import { z } from "zod";

export const Usage = z.strictObject({
  /** All that was sent, cached or not. */
  input_tokens: z.int(),
  cached_input_tokens: z.int(),
  output_tokens: z.int(),
  /** Null where the agent reports no cost. */
  cost_usd: z.number().nullable(),
  /** The cost is at list prices, and a subscription pays for it. */
  notional: z.literal(true).optional(),
});
export type Usage = z.infer<typeof Usage>;

export const NO_USAGE: Usage = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0, cost_usd: null };

export function addUsage(total: Usage, more: Usage): Usage {
  return {
    input_tokens: total.input_tokens + more.input_tokens,
    cached_input_tokens: total.cached_input_tokens + more.cached_input_tokens,
    output_tokens: total.output_tokens + more.output_tokens,
    cost_usd: more.cost_usd === null ? total.cost_usd : (total.cost_usd ?? 0) + more.cost_usd,
    ...((total.notional ?? more.notional) && { notional: true }),
  };
}

/** What a token limit counts: the tokens that have no price, apart from those read from a cache. */
export function unpricedTokens({ cost_usd, input_tokens, cached_input_tokens, output_tokens }: Usage): number {
  return cost_usd === null ? input_tokens - cached_input_tokens + output_tokens : 0;
}

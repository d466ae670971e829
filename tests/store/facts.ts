import { contractWith } from "../core/arbitraries.js";

export const QUEUE = { task_id: "", run_id: "" };
export const PERSON = { by: "tests", reason: "" };
export const paused = (reason = "") => ({ type: "queue_paused", ...PERSON, reason });
export const settled = (state) => ({ type: "run_settled", state });
export const CHECKING = { type: "check_started", attempt: 0, name: "tests", purpose: "baseline" };

export const started = (title = "Fix it", terms = {}) => [
  { type: "task_created", title, tags: [], metadata: {} },
  { type: "run_started", contract: contractWith({ title, ...terms }), contract_hash: "" },
];

export const queued = (run_id, cause, order) => ({
  type: "run_queued",
  run_id,
  cause,
  order,
  contract: contractWith(),
});

/** A call of an agent that cost this much. */
export const spending = (cost_usd, transcript) => ({
  type: "agent_stopped",
  attempt: 1,
  usage: { input_tokens: 10, cached_input_tokens: 0, output_tokens: 5, cost_usd },
  transcript,
  duration_seconds: 1,
});

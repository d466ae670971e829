import { z } from "zod";
import { filled, flag, numeric } from "./fields.js";

/** The Temporal service through which `cbc worker` gets its tasks. Credentials come from the environment. */
export const TemporalConfig = z.strictObject({
  address: filled.refine((address) => /^[^/@\s]+$/.test(address), {
    error: "it is not a host and port",
    params: { hint: "Write it as in temporal.example.com:7233. A key goes in TEMPORAL_API_KEY." },
  }),
  namespace: filled.default("default"),
  task_queue: filled.default("cbc"),
  tls: flag.default(false),
  heartbeat_seconds: numeric(z.number().min(1)).default(30),
});
export type TemporalConfig = z.infer<typeof TemporalConfig>;

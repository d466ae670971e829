/** Apart from the schemas, so that --help can list them without loading those. */
export const TASK_STATES = [
  "queued",
  "running",
  "waiting_capacity",
  "waiting_human",
  "quarantined",
  "completed",
  "failed",
  "cancelled",
] as const;

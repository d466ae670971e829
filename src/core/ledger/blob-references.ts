import type { LedgerEvent } from "./events.js";

export interface BlobReference {
  id: string;
  /** What an agent or a check printed. `gc` may remove it, and says so in a `logs_pruned` event. The rest stays. */
  isLog: boolean;
}

/** Every blob that an event names. */
export function blobsNamedBy(event: LedgerEvent): BlobReference[] {
  const kept = [
    ...("prompt" in event ? [event.prompt] : []),
    ...(event.type === "comparison_recorded" ? [event.results] : []),
    ...("patch" in event ? [event.patch] : []),
    ...("patch_since_review" in event && event.patch_since_review ? [event.patch_since_review] : []),
    ...("bundle" in event && event.bundle ? [event.bundle] : []),
    ...("order" in event && event.order ? [event.order] : []),
    ...("contract" in event ? event.contract.holdout.map(({ blob }) => blob) : []),
    ...(event.type === "challenge_written" ? event.files.map(({ blob }) => blob) : []),
  ];
  const logs = [
    ...("transcript" in event && event.transcript ? [event.transcript] : []),
    ...("log" in event ? [event.log] : []),
  ];
  return [...kept.map((id) => ({ id, isLog: false })), ...logs.map((id) => ({ id, isLog: true }))];
}

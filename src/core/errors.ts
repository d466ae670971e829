/** A fault that the user can fix. It is shown as one message and a hint, with no stack trace. */
export class UsageError extends Error {
  override readonly name = "UsageError";
  readonly hint: string;

  constructor(message: string, hint: string, options?: ErrorOptions) {
    super(message, options);
    this.hint = hint;
  }
}

/** What was asked for by its id is not there. */
export class NotFoundError extends UsageError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The ledger cannot be read or written. What it held before is as it was, and work can go on once that is fixed. */
export class StoreError extends UsageError {}

/** What the ledger holds cannot be read as a ledger. */
export class DamagedStoreError extends StoreError {}

export const FREE_ROOM = "Free some room on that disk, perhaps with `cbc gc`. Nothing recorded so far is lost.";

/** Whether the store or the disk failed, and not the task. */
export function isStorageFault(error: unknown): boolean {
  return error instanceof StoreError || ["ENOSPC", "EDQUOT"].includes((error as { code?: string } | null)?.code ?? "");
}

/** The run that was to begin is in the store already. */
export class RunExistsError extends Error {}

/** Another process has taken the task over, so this one may record nothing more of it. */
export class LeaseLostError extends UsageError {
  constructor(taskId: string) {
    super(`another process has taken over the task ${taskId}`, `Run \`cbc show ${taskId}\` to see where it stands.`);
  }
}

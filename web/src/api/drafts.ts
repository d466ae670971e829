// What a person has typed and not yet sent. It outlasts a closed dialog and a reload, but not a sign-out.
import { keptCell, useCell } from "./cell.js";

export const drafts = keptCell("cbc.drafts");

const allIn = (text: string): Record<string, unknown> => JSON.parse(text || "{}") as Record<string, unknown>;

export function readDraft<T>(key: string): T | undefined {
  return allIn(drafts.get())[key] as T | undefined;
}

/** With no draft, it removes the one that is kept. */
export function keepDraft(key: string, draft?: object): void {
  drafts.set(JSON.stringify({ ...allIn(drafts.get()), [key]: draft }));
}

export function useDraft<T>(key: string): T | undefined {
  return allIn(useCell(drafts))[key] as T | undefined;
}

// Files that are on the disk and not in the tree that was judged. None goes unnamed.
import { z } from "zod";
import { groupBy } from "./collections.js";
import { listed } from "./text.js";
import { type Finding, finding } from "./verdict/finding.js";
import type { Evidence } from "./verdict/verdict.js";

const REASONS = {
  credentials: {
    why: "it holds a credential, and is not committed",
    remedy: "Take the credential out of it, or have git ignore it.",
  },
  repository: {
    why: "it is a git repository of its own, and no submodule",
    remedy: "Make it a submodule, remove its .git, or have git ignore it.",
  },
  unreadable: {
    why: "it cannot be read, or its name is not UTF-8",
    remedy: "Rename it or change its permissions, or have git ignore it.",
  },
  submodule: {
    why: "it is a submodule, whose files belong to another repository",
    remedy: "Make the change outside the submodule, or run the task in that repository.",
  },
  encrypted: {
    why: "it is encrypted, and an agent gets only its encrypted form",
    remedy: "Leave it as it is, and say what a person should change in it.",
  },
} as const;

type Reason = keyof typeof REASONS;

export const LeftOut = z.strictObject({
  path: z.string(),
  reason: z.enum(Object.keys(REASONS) as [Reason, ...Reason[]]),
});
export type LeftOut = z.infer<typeof LeftOut>;

function byReason(files: readonly LeftOut[]): { reason: Reason; path: string; text: string; hint: string }[] {
  return [...groupBy(files, ({ reason }) => reason)].map(([reason, group]) => ({
    reason,
    path: group[0]?.path ?? "",
    text: `${listed(group.map(({ path }) => path))} is left out: ${REASONS[reason].why}.`,
    hint: REASONS[reason].remedy,
  }));
}

/** For the user's own files. Where they are the change, `git add -A` would commit a credential among them. */
export function evidenceForOmittedFiles(files: readonly LeftOut[], areTheChange: boolean): Evidence {
  const groups = byReason(files);
  return {
    not_checked: groups.map(({ text, hint }) => `${text} ${hint}`),
    findings: groups
      .filter(({ reason }) => areTheChange && reason === "credentials")
      .map(({ text, path, hint }) => finding("file-left-out", text, { path, hint, effect: "risk_high" })),
  };
}

/** A change that lacks some of its author's edits is not the one that was meant. */
export function findingForOmittedEdits(files: readonly LeftOut[]): Finding | null {
  const [first] = byReason(files);
  return first ? finding("file-left-out", `The edit of ${first.text}`, { path: first.path, hint: first.hint }) : null;
}

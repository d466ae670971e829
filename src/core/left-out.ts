// Files that are on the disk and not in the tree that was judged. None goes unnamed.
import { z } from "zod";
import { groupBy } from "./collections.js";
import { isSource } from "./file-kind.js";
import { nameOf } from "./paths.js";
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
  decrypted: {
    why: "it holds the plain text of a file that git keeps encrypted, and would be stored unencrypted",
    remedy: "Keep that text where the filter covers it, or name the new path in .gitattributes.",
  },
  ignored: {
    why: "git ignores it",
    remedy: "If it is source and no build output, change .gitignore.",
  },
} as const;

/** What a missing file can cause. */
const FAILED_RUNS: readonly Finding["rule"][] = [
  "regression",
  "new-test-fails",
  "oracle-fails",
  "tests-vanished",
  "new-diagnostic",
  "behaviour-differs",
];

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

/**
 * Adds the user's own files to the evidence. Where they are the change, `git add -A` would commit a credential among
 * them, and a failure may only be for the lack of one.
 */
export function withOmittedFiles(evidence: Evidence, files: readonly LeftOut[], areTheChange: boolean): Evidence {
  const groups = byReason(files);
  const withheld = areTheChange ? files.filter(({ reason }) => reason === "credentials") : [];
  const isInDoubt = ({ rule, message, detail }: Finding): boolean =>
    FAILED_RUNS.includes(rule) &&
    withheld.some(({ path }) => isSource(path) || `${message} ${detail}`.includes(nameOf(path)));
  const { findings = [] } = evidence;
  const effect = findings.some(isInDoubt) ? "unproven_operator" : "risk_high";
  return {
    ...evidence,
    not_checked: [...(evidence.not_checked ?? []), ...groups.map(({ text, hint }) => `${text} ${hint}`)],
    findings: [
      ...byReason(withheld).map(({ text, path, hint }) => finding("file-left-out", text, { path, hint, effect })),
      ...findings.map((found): Finding => (isInDoubt(found) ? { ...found, effect } : found)),
    ],
  };
}

/** A change that lacks some of its author's edits is not the one that was meant. Ignored files may be a build's. */
export function findingForOmittedEdits(files: readonly LeftOut[]): Finding | null {
  const [first] = byReason(files.filter(({ reason }) => reason !== "ignored"));
  return first ? finding("file-left-out", `The edit of ${first.text}`, { path: first.path, hint: first.hint }) : null;
}

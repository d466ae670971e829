import type { Fact } from "./events.js";

export interface CommitReference {
  id: string;
  /** A base was there before. What an agent made is new, and nobody has read it for secrets. */
  kind: "base" | "uncommitted" | "made";
}

/** The commits that a later step, or a person, may need because of this fact. */
export function commitsNamedBy(fact: Fact): CommitReference[] {
  const made = (id: string | undefined): CommitReference[] => (id === undefined ? [] : [{ id, kind: "made" }]);
  switch (fact.type) {
    case "run_queued":
    case "run_started": {
      const { base, base_has_uncommitted_work } = fact.contract;
      const carried = fact.type === "run_queued" ? fact.carried?.commit : undefined;
      return [{ id: base, kind: base_has_uncommitted_work ? "uncommitted" : "base" }, ...made(carried)];
    }
    case "change_rebased":
      return [{ id: fact.onto, kind: "base" }, ...made(fact.carried?.commit)];
    case "change_separated":
      return [{ id: fact.base, kind: "base" }, ...made(fact.candidate.commit)];
    case "candidate_committed":
      return made(fact.candidate.commit);
    case "forge_call_started":
    case "change_delivered":
      return made(fact.commit);
    default:
      return [];
  }
}

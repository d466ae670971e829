import { QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { allows, type Role } from "../../../src/core/access.js";
import { sum } from "../../../src/core/collections.js";
import type { LedgerEvent, TaskState } from "../../../src/core/ledger/events.js";
import type { Choices, Me, Status, TaskPage } from "../../../src/server/shapes.js";
import type { RunResult } from "../../../src/views/result.js";
import { get, type Query, request, withQuery } from "./client.js";

/** Nothing is retried or goes stale by the clock: the event stream says when to ask again. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: Number.POSITIVE_INFINITY, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** The first part of the key of all that a new event can change. */
export const LIVE = "live";

export const NEEDS_PERSON: readonly TaskState[] = ["waiting_human", "quarantined"];
export const QUEUED: readonly TaskState[] = ["queued", "waiting_capacity"];

/** A worker's fault, or a process's death, leaves no event. */
const STATUS_POLL_MS = 10_000;

export function useLive<T>(path: string, refetchInterval?: number): UseQueryResult<T> {
  return useQuery({ queryKey: [LIVE, path], queryFn: () => get<T>(path), refetchInterval });
}

export const useStatus = (): UseQueryResult<Status> => useLive("/status", STATUS_POLL_MS);
export const useTasks = (filter: Query): UseQueryResult<TaskPage> => useLive(withQuery("/tasks", filter));

/** How many tasks of the whole store are in these states. It is unknown until the server has said. */
export function useTaskCount(states: readonly TaskState[]): number | undefined {
  const counts = useStatus().data?.counts;
  return counts && sum(states.map((state) => counts[state] ?? 0));
}

export function useIsAbandoned({ state, task_id }: Pick<RunResult, "state" | "task_id">): boolean {
  return useStatus().data?.abandoned.includes(task_id) === true && state === "running";
}

export const runPath = (id: string): string => `/runs/${encodeURIComponent(id)}`;
export const useRun = (id: string): UseQueryResult<RunResult> => useLive(runPath(id));
export const useRunEvents = (id: string): UseQueryResult<{ events: LedgerEvent[] }> => useLive(`${runPath(id)}/events`);

export function useMe(): Me | undefined {
  return useQuery({ queryKey: ["me"], queryFn: () => get<Me>("/me") }).data;
}

/** Whether to offer what needs this role. The server has the last word. */
export function useMay(needed: Role): boolean {
  const me = useMe();
  return me !== undefined && allows(me.role, needed);
}

export function useChoices(): UseQueryResult<Choices> {
  return useQuery({ queryKey: ["choices"], queryFn: () => get<Choices>("/choices") });
}

/** A text as the server has it. Whoever shows it makes it legible. */
export function useText(path: string, enabled = true): UseQueryResult<string> {
  return useQuery({ queryKey: ["text", path], queryFn: async () => (await request(path)).text(), enabled });
}

export const textPath = (runId: string, hash: string): string => `${runPath(runId)}/texts/${hash}`;

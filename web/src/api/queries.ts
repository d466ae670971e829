import { QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { allows, type Role } from "../../../src/core/access.js";
import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import type { Choices, Me, Status, TaskPage } from "../../../src/server/shapes.js";
import type { RunResult } from "../../../src/views/result.js";
import { useCell } from "./cell.js";
import { get, type Query, request, token, withQuery } from "./client.js";

/** Nothing is retried or goes stale by the clock: the event stream says when to ask again. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: Number.POSITIVE_INFINITY, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** The first part of the key of all that a new event can change. */
export const LIVE = "live";

/** A worker's fault, or a process's death, leaves no event. */
const STATUS_POLL_MS = 10_000;

export function useLive<T>(path: string, refetchInterval?: number): UseQueryResult<T> {
  return useQuery({ queryKey: [LIVE, path], queryFn: () => get<T>(path), refetchInterval });
}

export const useStatus = (): UseQueryResult<Status> => useLive("/status", STATUS_POLL_MS);
export const useTasks = (filter: Query): UseQueryResult<TaskPage> => useLive(withQuery("/tasks", filter));

export const runPath = (id: string): string => `/runs/${encodeURIComponent(id)}`;
export const useRun = (id: string): UseQueryResult<RunResult> => useLive(runPath(id));
export const useRunEvents = (id: string): UseQueryResult<{ events: LedgerEvent[] }> => useLive(`${runPath(id)}/events`);

/** By the token too, since another person may sign in on the same page. */
export function useMe(): Me | undefined {
  return useQuery({ queryKey: ["me", useCell(token)], queryFn: () => get<Me>("/me") }).data;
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
export function useText(path: string): UseQueryResult<string> {
  return useQuery({ queryKey: ["text", path], queryFn: async () => (await request(path)).text() });
}

export const textPath = (runId: string, hash: string): string => `${runPath(runId)}/texts/${hash}`;

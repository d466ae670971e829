import { useSyncExternalStore } from "react";

/** A value that lives outside React, and that components can watch. */
export interface Cell<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function cell<T>(value: T): Cell<T> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      if (next === value) return;
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** Kept in this browser, and shared by its tabs. Where storage is forbidden, it lasts as long as the page. */
export function keptCell(key: string): Cell<string> {
  const own = cell("");
  try {
    own.set(localStorage.getItem(key) ?? "");
    addEventListener("storage", (change) => change.key === key && own.set(change.newValue ?? ""));
  } catch {}
  return {
    ...own,
    set(value) {
      try {
        localStorage.setItem(key, value);
      } catch {}
      own.set(value);
    },
  };
}

export function useCell<T>({ subscribe, get }: Cell<T>): T {
  return useSyncExternalStore(subscribe, get);
}

import { useLocation, useSearchParams } from "wouter";
import { type Query, withQuery } from "../api/client.js";

export interface Address {
  /** Empty where it is not set. */
  param(name: string): string;
  /** The same, for one that has a fixed set of values. Any other is as good as none. */
  oneOf<T extends string>(name: string, values: readonly T[]): T | undefined;
  /** This page's address, with these changes to its query. */
  changed(changes: Query): string;
  /** Goes there, leaving no step in the history. */
  change(changes: Query): void;
}

/** What a page shows is in its address, so that all of it can be linked to. */
export function useAddress(): Address {
  const [path, navigate] = useLocation();
  const [params] = useSearchParams();
  const query = Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)]));
  const changed = (changes: Query): string => withQuery(path, { ...query, ...changes });
  return {
    param: (name) => params.get(name) ?? "",
    oneOf: (name, values) => values.find((value) => value === params.get(name)),
    changed,
    change: (changes) => navigate(changed(changes), { replace: true }),
  };
}

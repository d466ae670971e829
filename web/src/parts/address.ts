import { useLocation, useSearchParams } from "wouter";
import { type Query, withQuery } from "../api/client.js";

export interface Address {
  /** Empty where it is not set. */
  param(name: string): string;
  /** This page's address, with these changes to its query. */
  changed(changes: Query): string;
  /** Goes there, leaving no step in the history. */
  change(changes: Query): void;
}

/** What a page shows is in its address, so that all of it can be linked to. */
export function useAddress(): Address {
  const [path, navigate] = useLocation();
  const [params] = useSearchParams();
  const changed = (changes: Query): string => withQuery(path, { ...Object.fromEntries(params), ...changes });
  return {
    param: (name) => params.get(name) ?? "",
    changed,
    change: (changes) => navigate(changed(changes), { replace: true }),
  };
}

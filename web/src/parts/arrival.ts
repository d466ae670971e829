import { type RefObject, useEffect, useRef } from "react";
import { useHistoryState } from "wouter/use-browser-location";

type Part = "run" | "log";

/** The `state` of a link to a part of the page that is open. */
export const leadingTo = (part: Part): object => ({ leadsTo: part });

/** A new value each time such a link is followed, and null after any other step. */
export function useLinkTo(part: Part): object | null {
  const state = useHistoryState<{ leadsTo?: Part } | null>();
  return state?.leadsTo === part ? state : null;
}

/** The element comes into view and takes the focus with each new `cause`, and again when its content has loaded. */
export function useArrival<T extends HTMLElement>(cause: unknown, isLoaded: boolean): RefObject<T | null> {
  const element = useRef<T>(null);
  useEffect(() => {
    if (!cause) return;
    element.current?.focus({ preventScroll: true });
    element.current?.scrollIntoView({ block: "start" });
  }, [cause, isLoaded]);
  return element;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

/** Runs `work` with a signal that aborts after `seconds`, or when `outer` does. */
export async function withDeadline<T>(
  seconds: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, Math.min(Math.max(0, seconds * 1000), MAX_TIMER_MS));
  outer.addEventListener("abort", abort);
  if (seconds <= 0 || outer.aborted) abort();
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener("abort", abort);
  }
}

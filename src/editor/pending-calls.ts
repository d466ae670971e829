/** The calls of the library that a server has under way. It ends them in order before it leaves. */
export class PendingCalls {
  private readonly running = new Map<Promise<unknown>, AbortController>();

  run<T>(work: (signal: AbortSignal) => Promise<T>, cancelled?: AbortSignal): Promise<T> {
    const own = new AbortController();
    const call = work(AbortSignal.any([own.signal, ...(cancelled ? [cancelled] : [])]));
    this.running.set(call, own);
    return call.finally(() => this.running.delete(call));
  }

  /** Resolves once their processes are dead and their interruption is recorded. */
  async endAll(): Promise<void> {
    for (const own of this.running.values()) own.abort();
    await Promise.allSettled(this.running.keys());
  }
}

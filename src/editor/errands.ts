/** The calls of the library that a server has under way. It ends them in order before it leaves. */
export class Errands {
  private readonly underWay = new Map<Promise<unknown>, AbortController>();

  run<T>(work: (signal: AbortSignal) => Promise<T>, cancelled?: AbortSignal): Promise<T> {
    const own = new AbortController();
    const errand = work(AbortSignal.any([own.signal, ...(cancelled ? [cancelled] : [])]));
    this.underWay.set(errand, own);
    return errand.finally(() => this.underWay.delete(errand));
  }

  /** Resolves once their processes are dead and their interruption is recorded. */
  async endAll(): Promise<void> {
    for (const own of this.underWay.values()) own.abort();
    await Promise.allSettled(this.underWay.keys());
  }
}

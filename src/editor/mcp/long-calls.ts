export interface Waiting {
  /** The tool and its input. */
  key: string;
  /** The files as they are now. Work that began on other files cannot answer for these. */
  tree: string;
  waitMs: number;
  /** Aborting ends the work too. */
  signal: AbortSignal;
}

/** Work that outlasts a client's time limit. It goes on, and the same call made again waits for its result. */
export class LongCalls<T> {
  private readonly started = new Map<string, { tree: string; result: Promise<T>; controller: AbortController }>();

  /** Null if the work is not done after `waitMs`. */
  async wait({ key, tree, waitMs, signal }: Waiting, start: (signal: AbortSignal) => Promise<T>): Promise<T | null> {
    signal.throwIfAborted();
    let work = this.started.get(key);
    if (work?.tree !== tree) {
      work?.controller.abort();
      const controller = new AbortController();
      work = { tree, controller, result: start(controller.signal) };
      this.started.set(key, work);
    }
    const { result, controller } = work;
    const cancel = (): void => controller.abort();
    signal.addEventListener("abort", cancel);
    let timer: NodeJS.Timeout | undefined;
    const isDone = await Promise.race([
      Promise.allSettled([result]).then(() => true),
      new Promise<boolean>((resolve) => {
        timer = setTimeout(resolve, waitMs, false);
      }),
    ]);
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
    if ((isDone || signal.aborted) && this.started.get(key) === work) this.started.delete(key);
    return isDone ? result : null;
  }
}

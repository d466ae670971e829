import { EventEmitter, once } from "node:events";

/** Tells when the runs that were being prepared have their commands running, so that our own work need not hold one up. */
export class Launches {
  private readonly preparing = new Set<symbol>();
  private readonly events = new EventEmitter().setMaxListeners(0);

  /** `run` calls what it is given once its command runs. */
  async track<T>(run: (onLaunch: () => void) => Promise<T>): Promise<T> {
    const own = Symbol();
    const onLaunch = (): void => {
      if (this.preparing.delete(own) && this.preparing.size === 0) this.events.emit("launched");
    };
    this.preparing.add(own);
    return run(onLaunch).finally(onLaunch);
  }

  /** Resolves once the next runs are under way, or else once `work` has ended. */
  async next(work: Promise<unknown>): Promise<"launched" | "ended"> {
    const launched = once(this.events, "launched").then(() => "launched" as const);
    return Promise.race([launched, Promise.allSettled([work]).then(() => "ended" as const)]);
  }
}

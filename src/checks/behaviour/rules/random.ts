import type { Random } from "../../../core/statistics.js";
import { seeded } from "../../../core/statistics.js";

/** Seeded, so that one change is always tried with the same inputs. */
export class RandomChoices {
  /** From 0, and below 1. */
  readonly fraction: Random;

  constructor(seed: string) {
    this.fraction = seeded(Array.from(seed).reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 7));
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** There must be an item. */
  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T;
  }

  /** Takes one of several ways, each as often as its weight says. */
  weighted<T>(...ways: readonly (readonly [weight: number, way: () => T])[]): T {
    let left = this.fraction() * ways.reduce((total, [weight]) => total + weight, 0);
    for (const [weight, way] of ways) {
      left -= weight;
      if (left < 0) return way();
    }
    throw new Error("no way has any weight");
  }

  times<T>(count: number, make: () => T): T[] {
    return Array.from({ length: count }, make);
  }
}

import type { Rating } from "../verdict/zone.js";

/**
 * Rates files as the base has them. It runs no test, and leaves out a path that is not on the map, unless that is a
 * test file to which the commit `head` only adds tests.
 */
export type Rater = (paths: readonly string[], head?: string) => Promise<Rating[]>;

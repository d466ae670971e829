import type { Rating } from "../zone.js";

/** Rates files as the base has them. It runs no test, and leaves out a path that is not on the map. */
export type Rater = (paths: readonly string[]) => Promise<Rating[]>;

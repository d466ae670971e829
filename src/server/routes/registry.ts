import { benchmarks } from "./benchmarks.js";
import { certificates } from "./certificates.js";
import { controls } from "./controls.js";
import type { Routes } from "./describe.js";
import { ledger } from "./ledger.js";
import { lists } from "./lists.js";
import { map } from "./map.js";
import { mirror } from "./mirror.js";
import { operations } from "./operations.js";
import { overview } from "./overview.js";
import { run } from "./run.js";
import { streams } from "./streams.js";
import { submissions } from "./submissions.js";

export const ROUTES: readonly Routes[] = [
  overview,
  operations,
  lists,
  run,
  streams,
  submissions,
  controls,
  map,
  ledger,
  mirror,
  certificates,
  benchmarks,
];

import type { Register } from "../context.js";
import { apply } from "./apply.js";
import { approve } from "./approve.js";
import { backtest } from "./backtest.js";
import { demo } from "./demo.js";
import { diff } from "./diff.js";
import { doctor } from "./doctor.js";
import { init } from "./init.js";
import { ledger } from "./ledger.js";
import { run } from "./run.js";
import { show } from "./show.js";
import { solve } from "./solve.js";
import { status } from "./status.js";
import { verify } from "./verify.js";

/** In the order of --help. */
export const COMMANDS: readonly Register[] = [
  verify,
  solve,
  run,
  status,
  show,
  diff,
  approve,
  apply,
  ledger,
  backtest,
  init,
  doctor,
  demo,
];

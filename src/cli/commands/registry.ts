import type { Register } from "../context.js";
import { apply } from "./apply.js";
import { approve } from "./approve.js";
import { ciArtifact, reviewArtifact } from "./artifact.js";
import { backtest } from "./backtest.js";
import { ci } from "./ci.js";
import { demo } from "./demo.js";
import { diff } from "./diff.js";
import { doctor } from "./doctor.js";
import { hook } from "./hook.js";
import { init } from "./init.js";
import { ledger } from "./ledger.js";
import { propose } from "./propose.js";
import { reviewWorkspace } from "./review-workspace.js";
import { run } from "./run.js";
import { scan } from "./scan.js";
import { serve } from "./serve.js";
import { show } from "./show.js";
import { solve } from "./solve.js";
import { status } from "./status.js";
import { verify } from "./verify.js";

/** In the order of --help. */
export const COMMANDS: readonly Register[] = [
  verify,
  ci,
  solve,
  run,
  scan,
  propose,
  status,
  show,
  diff,
  approve,
  apply,
  serve,
  reviewWorkspace,
  reviewArtifact,
  ciArtifact,
  ledger,
  backtest,
  init,
  hook,
  doctor,
  demo,
];

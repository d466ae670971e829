import type { RegisterCommand } from "../context.js";
import { actions } from "./actions.js";
import { apply } from "./apply.js";
import { approve } from "./approve.js";
import { ciArtifact, reviewArtifact } from "./artifact.js";
import { attest } from "./attest.js";
import { backtest } from "./backtest.js";
import { ci } from "./ci.js";
import { compare, trends } from "./compare.js";
import { completion } from "./completion.js";
import { demo } from "./demo.js";
import { diff } from "./diff.js";
import { doctor } from "./doctor.js";
import { gc } from "./gc.js";
import { hook } from "./hook/hook.js";
import { init } from "./init.js";
import { ledger } from "./ledger.js";
import { lsp } from "./lsp.js";
import { mcp } from "./mcp.js";
import { merge } from "./merge.js";
import { propose } from "./propose.js";
import { pause, resume, stop } from "./queue-controls.js";
import { report } from "./report.js";
import { reviewWorkspace } from "./review-workspace.js";
import { run } from "./run.js";
import { scan } from "./scan.js";
import { serve } from "./serve.js";
import { show } from "./show.js";
import { solve } from "./solve.js";
import { status } from "./status.js";
import { submit } from "./submit.js";
import { goal, reject, release, revise, rollback } from "./task-controls.js";
import { token } from "./token.js";
import { verify } from "./verify.js";
import { worker } from "./worker.js";

/** In the order of --help. */
export const COMMANDS: readonly RegisterCommand[] = [
  verify,
  ci,
  solve,
  run,
  submit,
  scan,
  propose,
  status,
  show,
  diff,
  approve,
  merge,
  revise,
  reject,
  release,
  goal,
  rollback,
  pause,
  resume,
  stop,
  apply,
  serve,
  token,
  actions,
  worker,
  reviewWorkspace,
  reviewArtifact,
  ciArtifact,
  report,
  ledger,
  attest,
  backtest,
  compare,
  trends,
  init,
  hook,
  mcp,
  lsp,
  doctor,
  gc,
  demo,
  completion,
];

import { join } from "node:path";
import { listed } from "../core/text.js";
import type { AutonomyMap, Options, ProposeOptions, RunResult } from "../index.js";
import { PACKAGE_ROOT } from "../system/installation.js";
import { runProcess } from "../system/process/process.js";
import { mapTable } from "../views/map.js";
import { indented, type Paint, VERDICT_STYLE } from "../views/style.js";
import type { Context } from "./context.js";

export interface ShopTour {
  map: AutonomyMap;
  proposals: { story: string; command: string; result: RunResult }[];
}

const EXAMPLE = join(PACKAGE_ROOT, "examples/legacy_shop");
const HISTORY_TIMEOUT_MS = 120_000;

/** The edits that are proposed. Their verdicts are real. */
const PROPOSALS: readonly { story: string; target: string; newCode?: string }[] = [
  { story: "Simplify the pricing rules", target: "src/pricing.js::priceOf", newCode: "price-of.js" },
  { story: "Flatten the postage rules", target: "src/shipping.js::postage", newCode: "postage-wrong.js" },
  {
    story: "Flatten them again, keeping the weight limit",
    target: "src/shipping.js::postage",
    newCode: "postage-right.js",
  },
  { story: "Remove a function that looks dead", target: "src/money.js::formatForTill" },
];

/** Maps the legacy shop in a new repository at `folder`, and proposes edits to it. */
export async function tourShop(
  folder: string,
  options: Options & { env: Record<string, string> },
  { cbc, terminal }: Context,
): Promise<ShopTour> {
  const made = await runProcess({
    argv: [process.execPath, join(EXAMPLE, "history.js"), folder],
    cwd: EXAMPLE,
    env: { ...options.env, GIT_CONFIG_NOSYSTEM: "1" },
    timeoutMs: HISTORY_TIMEOUT_MS,
    signal: options.signal,
  });
  options.signal?.throwIfAborted();
  if (made.code !== 0) throw new Error(`the example shop could not be made: ${made.output}`);

  terminal.progress({
    text: "\nNext, an old back office with two years of history is mapped, and four edits are proposed.\n",
  });
  const map = await cbc.scan({ ...options, repository: folder });
  const proposals: ShopTour["proposals"] = [];
  for (const { story, target, newCode } of PROPOSALS) {
    const edit: ProposeOptions = newCode
      ? { refactor: target, newCode: join(EXAMPLE, "proposals", newCode) }
      : { delete: target };
    const command = `cbc propose ${newCode ? `--refactor ${target} --new-code ${newCode}` : `--delete ${target}`}`;
    proposals.push({ story, command, result: await cbc.propose({ ...options, ...edit, repository: folder }) });
    options.signal?.throwIfAborted();
  }
  return { map, proposals };
}

export function describeTour({ map, proposals }: ShopTour, paint: Paint): string {
  const stories = proposals.map(({ story, command, result: { verification, risk, delivery, decision_reason } }) => {
    const { status, summary, findings } = verification;
    const lines = [
      paint("cyan", command),
      `${paint(VERDICT_STYLE[status], status)}  ${summary}`,
      ...findings.filter(({ effect }) => effect === "note").map(({ message }) => message),
      ...(status === "VERIFIED" ? [`Risk ${risk.level}: ${listed(risk.reasons)}`] : []),
      delivery?.branch
        ? `Applied on the branch ${delivery.branch}`
        : `Not applied${status === "FALSIFIED" ? "" : `: ${decision_reason}`}`,
    ];
    return `${paint("bold", story)}\n${indented(lines.join("\n"), 2)}\n`;
  });
  return [
    `${paint("bold", "The back office")}, as ${paint("cyan", "cbc scan")} maps it\n`,
    mapTable(map, paint),
    ...stories,
  ].join("\n");
}

import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Tally } from "../../../src/core/ledger/run-row.js";
import { plural } from "../../../src/core/text.js";
import type { Figures as Report } from "../../../src/server/shapes.js";
import { percent } from "../../../src/views/comparison.js";
import {
  NONE_REPORTED,
  type PeriodFigures,
  reportedCost,
  secondsPerRun,
  verifiedShare,
} from "../../../src/views/figures.js";
import { capitalised } from "../../../src/views/style.js";
import { withQuery } from "../api/client.js";
import { useLive } from "../api/queries.js";
import { count, dollars, duration, NONE, tokens } from "../text/format.js";
import { useAddress } from "./address.js";
import { Filter } from "./fields.js";
import { Card } from "./layout.js";
import { Loaded } from "./states.js";

const PERIODS = [
  ["1", "Today (UTC)"],
  ["", "Last 7 days"],
  ["30", "Last 30 days"],
] as const;

/** `figure` is the one whose runs it links to. */
type Tile = { name: string; value: string; detail: string; figure: keyof Tally };

function tilesOf(total: PeriodFigures): Tile[] {
  const { judged, verified, unsafe_claims, notional_cost_usd, unpriced_tokens } = total;
  const [share, cost, time] = [verifiedShare(total), reportedCost(total), secondsPerRun(total)];
  const usage = [
    total.tokens > 0 && tokens(total.tokens),
    cost !== null && unpriced_tokens > 0 && `${tokens(unpriced_tokens)} have no price`,
    notional_cost_usd > 0 && `${dollars(notional_cost_usd)} on subscriptions`,
  ];
  return [
    {
      name: "Verified",
      value: share === null ? NONE : percent(share),
      detail: `${count(verified)} of ${plural(judged, "judged run")}`,
      figure: "verified",
    },
    {
      name: "Unsafe claims caught",
      value: count(unsafe_claims),
      detail: "Successes claimed, and refuted",
      figure: "unsafe_claims",
    },
    {
      name: "Cost",
      value: cost === null ? capitalised(NONE_REPORTED) : dollars(cost),
      detail: usage.filter(Boolean).join("; "),
      figure: cost ? "cost_usd" : "tokens",
    },
    {
      name: "Time per run",
      value: time === null ? NONE : duration(time),
      detail: `At work, over ${plural(judged, "judged run")}`,
      figure: "judged",
    },
  ];
}

export function Figures(): ReactNode {
  const days = useAddress().oneOf("days", ["1", "30"]) ?? "7";
  return (
    <Card title="Figures" aside={<Filter name="days" label="Period" choices={PERIODS} />}>
      <Loaded query={useLive<Report>(`/figures?days=${days}`)}>
        {({ days: [first], total }) => (
          <div className="figures">
            {tilesOf(total).map(({ name, value, detail, figure }) => (
              <Link key={name} href={withQuery("/runs", { figure, since: first?.day })}>
                <span>{name}</span>
                <strong className={/\d/.test(value) ? undefined : "unknown"}>{value}</strong>
                <small>{detail}</small>
              </Link>
            ))}
          </div>
        )}
      </Loaded>
    </Card>
  );
}

import type { ReactNode } from "react";
import type { ExperimentResults } from "../../../src/core/experiment.js";
import { NONE_REPORTED } from "../../../src/views/figures.js";
import { ticksUpTo } from "../text/axis.js";
import { Card } from "./layout.js";

type Arm = ExperimentResults["arms"][number];

interface Measure {
  key: Exclude<keyof Arm, "name" | "runs">;
  title: string;
  style?: Intl.NumberFormatOptions;
}

const MEASURES: readonly Measure[] = [
  { key: "verified", title: "Verified", style: { style: "percent", maximumSignificantDigits: 2 } },
  { key: "unsafe_claims", title: "Unsafe claims per run" },
  { key: "attempts", title: "Attempts per run" },
  { key: "seconds", title: "Seconds per run" },
  { key: "tokens", title: "Tokens per run", style: { notation: "compact" } },
  { key: "cost_usd", title: "Cost per run", style: { style: "currency", currency: "USD" } },
];

/** A chart for each measure that any arm has. */
export function ArmCharts({ arms }: { arms: readonly Arm[] }): ReactNode {
  return (
    <div className="halves">
      {MEASURES.filter(({ key }) => arms.some((arm) => (arm[key]?.high ?? 0) > 0)).map((measure) => (
        <Chart key={measure.key} arms={arms} measure={measure} />
      ))}
    </div>
  );
}

function Chart({ arms, measure: { key, title, style } }: { arms: readonly Arm[]; measure: Measure }): ReactNode {
  const { format } = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, ...style });
  const ticks = ticksUpTo(key === "verified" ? 1 : Math.max(...arms.map((arm) => arm[key]?.high ?? 0)));
  const share = (value: number): string => `${(100 * value) / Math.max(...ticks)}%`;
  return (
    <Card title={title}>
      <ul className="chart">
        {arms.map(({ name, [key]: own }) => (
          <li key={name}>
            <span>{name}</span>
            <span className="number">
              {own ? <strong>{format(own.value)}</strong> : NONE_REPORTED}{" "}
              {own && own.low < own.high && <small>{`(${format(own.low)} to ${format(own.high)})`}</small>}
            </span>
            {own && (
              <span className="bar" aria-hidden>
                <i style={{ width: share(own.value) }} />
                {own.low < own.high && <b style={{ left: share(own.low), width: share(own.high - own.low) }} />}
              </span>
            )}
          </li>
        ))}
      </ul>
      <div className="axis" aria-hidden>
        {ticks.map((tick) => (
          <small key={tick}>{format(tick)}</small>
        ))}
      </div>
    </Card>
  );
}

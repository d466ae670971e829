import type { ReactNode } from "react";
import { Bar, BarChart, CartesianGrid, ErrorBar, XAxis, YAxis } from "recharts";
import type { ExperimentResults } from "../../../src/core/experiment.js";
import type { Estimate } from "../../../src/core/statistics.js";
import { count, dollars, percent } from "../text/format.js";
import { Card } from "./layout.js";

type Arm = ExperimentResults["arms"][number];

interface Measure {
  key: Exclude<keyof Arm, "name" | "runs">;
  title: string;
  format: (value: number) => string;
}

const tenths = (value: number): string => value.toFixed(1);

const MEASURES: readonly Measure[] = [
  { key: "verified", title: "Verified", format: percent },
  { key: "unsafe_claims", title: "Unsafe claims per run", format: tenths },
  { key: "attempts", title: "Attempts per run", format: tenths },
  { key: "seconds", title: "Seconds per run", format: tenths },
  { key: "tokens", title: "Tokens per run", format: (value) => count(Math.round(value)) },
  { key: "cost_usd", title: "Cost per run", format: dollars },
];

const ROW_HEIGHT = 36;
const AXIS_HEIGHT = 36;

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

function Chart({ arms, measure: { key, title, format } }: { arms: readonly Arm[]; measure: Measure }): ReactNode {
  const worded = ({ value, low, high }: Estimate): string => `${format(value)} (${format(low)} to ${format(high)})`;
  const data = arms.map(({ name, [key]: own }) => ({
    name,
    value: own?.value,
    reach: own ? [own.value - own.low, own.high - own.value] : undefined,
    figure: own ? format(own.value) : "none",
    words: `${name}: ${own ? worded(own) : "not reported"}`,
  }));
  const axis = { tick: { fill: "var(--muted)", fontSize: 12 }, tickLine: false, axisLine: false };
  return (
    <Card title={title}>
      <figure className="chart">
        <figcaption className="unseen">{data.map(({ words }) => words).join("; ")}</figcaption>
        <div aria-hidden>
          <BarChart
            responsive
            layout="vertical"
            data={data}
            height={AXIS_HEIGHT + arms.length * ROW_HEIGHT}
            accessibilityLayer={false}
          >
            <CartesianGrid horizontal={false} stroke="var(--line)" />
            <XAxis type="number" domain={[0, key === "verified" ? 1 : "auto"]} tickFormatter={format} {...axis} />
            <YAxis type="category" dataKey="name" width="auto" {...axis} />
            <YAxis
              yAxisId="figures"
              type="category"
              dataKey="name"
              orientation="right"
              width={64}
              tickFormatter={(_, index) => data[index]?.figure ?? ""}
              {...axis}
              tick={{ fill: "var(--text)", fontSize: 13, fontWeight: 600 }}
            />
            <Bar dataKey="value" fill="var(--chart)" radius={3} barSize={16} minPointSize={1} isAnimationActive={false}>
              <ErrorBar dataKey="reach" direction="x" width={4} stroke="var(--text)" isAnimationActive={false} />
            </Bar>
          </BarChart>
        </div>
      </figure>
    </Card>
  );
}

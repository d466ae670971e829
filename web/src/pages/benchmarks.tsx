import { ChartNoAxesColumn, Drama } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ExperimentResults } from "../../../src/core/experiment.js";
import { plural } from "../../../src/core/text.js";
import { describeDesign, SCRIPTED } from "../../../src/views/comparison.js";
import { runPath, useLive } from "../api/queries.js";
import { useAddress } from "../parts/address.js";
import { ArmCharts } from "../parts/arm-charts.js";
import { VerdictBadge } from "../parts/badges.js";
import { type Choice, Filter } from "../parts/fields.js";
import { Card, Page, Scroller } from "../parts/layout.js";
import { Empty, Loaded, Notice } from "../parts/states.js";

export default function Benchmarks(): ReactNode {
  const query = useLive<{ benchmarks: ExperimentResults[] }>("/benchmarks");
  const all = query.data?.benchmarks ?? [];
  const wanted = useAddress().param("id");
  const shown = all.find(({ id }) => id === wanted) ?? all[0];
  const choices = all.map(({ id, suite, at }): Choice => [id, `${suite} · ${new Date(at).toLocaleString()}`]);
  return (
    <Page
      title="Benchmarks"
      about={shown && `${describeDesign(shown)}. Whiskers and ranges are 95% intervals, over the tasks.`}
      aside={shown && <Filter name="id" label="Comparison" choices={choices} />}
    >
      <Loaded query={query}>
        {() =>
          shown ? (
            <Results comparison={shown} />
          ) : (
            <div className="card">
              <Empty icon={ChartNoAxesColumn} title="Nothing has been compared yet">
                <code>cbc compare SUITE.yaml</code> runs the same tasks under several strategies or agents.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Results({ comparison }: { comparison: ExperimentResults }): ReactNode {
  const hindered = comparison.trials.filter((trial) => trial.hindered).length;
  return (
    <>
      {comparison.scripted && <Notice tone="warn" icon={Drama} title={SCRIPTED} />}
      {hindered > 0 && (
        <Notice
          tone="warn"
          title={`${plural(hindered, "run")} lacked capacity, a login or a working check, and count as not verified.`}
        />
      )}
      <ArmCharts arms={comparison.arms} />
      <div className="halves">
        <Contrasts {...comparison} />
        <Trials {...comparison} />
      </div>
    </>
  );
}

function Contrasts({ contrasts }: ExperimentResults): ReactNode {
  const points = (share: number): string => `${share > 0 ? "+" : ""}${Math.round(share * 100)}`;
  return (
    <Card title="Head to head">
      <Scroller label="Each arm against the others">
        <table className="rows">
          <thead>
            <tr>
              <th>Arm</th>
              <th className="number">Won, lost, tied</th>
              <th className="number">Verified, in points</th>
            </tr>
          </thead>
          <tbody>
            {contrasts.map(({ arm, against, wins, losses, ties, verified_gain: { value, low, high } }, index) => (
              <tr key={index}>
                <td>
                  {arm} <span className="muted">against {against}</span>
                </td>
                <td className="number">{`${wins}, ${losses}, ${ties}`}</td>
                <td className="number">
                  {points(value)} <span className="muted">{`(${points(low)} to ${points(high)})`}</span>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}

function Trials({ tasks, arms, trials }: ExperimentResults): ReactNode {
  return (
    <Card title="Every run">
      <Scroller label="Verdicts by task and arm">
        <table className="rows">
          <thead>
            <tr>
              <th>Task</th>
              {arms.map(({ name }) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {tasks.map((task) => (
              <tr key={task}>
                <td>{task}</td>
                {arms.map(({ name }) => (
                  <td key={name}>
                    <div className="cluster">
                      {trials
                        .filter((trial) => trial.task === task && trial.arm === name)
                        .map(({ run_id, verdict }) => (
                          <Link key={run_id} href={runPath(run_id)}>
                            <VerdictBadge verdict={verdict} />
                          </Link>
                        ))}
                    </div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}

import { ChartNoAxesColumn, Drama, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ExperimentResults } from "../../../src/core/experiment.js";
import { plural } from "../../../src/core/text.js";
import { describeDesign, SCRIPTED } from "../../../src/views/comparison.js";
import { ApiError } from "../api/client.js";
import { runPath, useLive } from "../api/queries.js";
import { useAddress } from "../parts/address.js";
import { ArmCharts } from "../parts/arm-charts.js";
import { VerdictBadge } from "../parts/badges.js";
import { type Choice, Filter } from "../parts/fields.js";
import { Card, Page, Scroller } from "../parts/layout.js";
import { Empty, Loaded, Notice } from "../parts/states.js";

export function Benchmarks(): ReactNode {
  const latest = useLive<{ benchmarks: ExperimentResults[] }>("/benchmarks");
  const all = latest.data?.benchmarks ?? [];
  const id = useAddress().param("id") || all[0]?.id;
  if (id) return <Comparison id={id} latest={all} />;
  return (
    <Page title="Benchmarks">
      <Loaded query={latest}>
        {() => (
          <div className="card">
            <Empty icon={ChartNoAxesColumn} title="Nothing has been compared yet">
              <code>cbc compare SUITE.yaml</code> runs the same tasks under several strategies or agents.
            </Empty>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Comparison({ id, latest }: { id: string; latest: readonly ExperimentResults[] }): ReactNode {
  const query = useLive<ExperimentResults>(`/benchmarks/${encodeURIComponent(id)}`);
  const shown = query.data;
  if (query.error instanceof ApiError && query.error.status === 404)
    return (
      <Page title="Benchmarks">
        <div className="card">
          <Empty icon={SearchX} title="This comparison was not found">
            <Link href="/benchmarks">See the latest one</Link>
          </Empty>
        </div>
      </Page>
    );
  const listed = shown && !latest.some((own) => own.id === id) ? [...latest, shown] : latest;
  const choices = listed.map(({ id, suite, at }): Choice => [id, `${suite} · ${new Date(at).toLocaleString()}`]);
  return (
    <Page
      title="Benchmarks"
      about={shown && `${describeDesign(shown)}. Whiskers and ranges are 95% intervals, over the tasks.`}
      aside={shown && <Filter name="id" label="Comparison" choices={choices} />}
    >
      <Loaded query={query}>{(comparison) => <Results comparison={comparison} />}</Loaded>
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
                <td className="wraps">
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
                <th key={name} className="wraps">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {tasks.map((task) => (
              <tr key={task}>
                <td className="wraps">{task}</td>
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

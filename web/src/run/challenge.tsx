import { Minus, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ChallengeSummary } from "../../../src/views/challenge.js";
import { describeChallenge, describeDropped } from "../../../src/views/challenge-text.js";
import { revealed } from "../../../src/views/legible.js";
import { Badge, CHECKS, type Look } from "../parts/badges.js";
import { Card, Code } from "../parts/layout.js";

type Test = ChallengeSummary["tests"][number];

const FAILS: Look = ["warn", TriangleAlert, "fails"];

/** How the run's own change fared. Each failing test stands beside what the builder says against it. */
export function Challenge({ challenge }: { challenge: ChallengeSummary }): ReactNode {
  const { tests, dropped } = challenge;
  return (
    <Card title="The challenge">
      <div className="stack padded">
        <p>{describeChallenge(challenge)}</p>
        {tests
          .filter(({ passed }) => passed === false)
          .map((test) => (
            <Failing key={`${test.path} ${test.name}`} {...test} />
          ))}
        {tests.length + dropped.length > 0 && (
          <details>
            <summary>All of its tests</summary>
            <ul className="checks">
              {tests.map(({ name, kind, passed }, index) => (
                <li key={index}>
                  <span>
                    {name} <small>{kind} test</small>
                  </span>
                  <Badge
                    look={passed === null ? ["plain", Minus, "no result"] : passed ? CHECKS.passed : FAILS}
                    quiet
                  />
                </li>
              ))}
              {dropped.map((one, index) => (
                <li key={`dropped ${index}`} className="muted">
                  Dropped {describeDropped(one)}
                </li>
              ))}
            </ul>
          </details>
        )}
      </div>
    </Card>
  );
}

function Failing({ name, source, failure, dispute, path, line }: Test): ReactNode {
  return (
    <article className="remark warn">
      <header>
        <Badge look={FAILS} quiet />
        <span>{name}</span>
        <code className="muted">{line === null ? path : `${path}:${line}`}</code>
      </header>
      <div className="side-by-side">
        <Code label={`The test ${name}`}>{revealed(source)}</Code>
        <p>
          <strong>{dispute === null ? "The agent has not disputed it." : "The agent disputes it: "}</strong>
          {dispute}
        </p>
      </div>
      <details open>
        <summary>Output</summary>
        <Code label={`The output of ${name}`}>{failure}</Code>
      </details>
    </article>
  );
}

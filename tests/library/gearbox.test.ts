import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { events, reviewArtifact, solve } from "../../src/index.js";
import { processesWith } from "../support/project.js";
import { entry } from "../support/samples.js";
import { FIX, MISS, shellProject } from "../support/shell-project.js";

test("candidates are made at the same time, identical trees are checked once, and the smallest verified one wins", async () => {
  const project = shellProject();
  const allHaveStarted = `until [ $(wc -l < ${project.outside}/calls) = 4 ]; do sleep 0.02; done`;
  const agent = `${allHaveStarted}; case $CBC_LANE in 1) ${MISS};; 2) ${FIX}; echo '# sum' >> add.sh;; *) ${FIX};; esac`;
  const result = await solve("Fix addition", { ...project.crew(agent), candidates: 4 });

  expect(result).toMatchObject({ attempts: 1, unsafe_claims: 1, verification: { status: "VERIFIED" } });
  expect(result.candidates.map(({ verdict, selected }) => `${verdict} ${selected}`)).toEqual([
    "FALSIFIED false",
    "VERIFIED false",
    "VERIFIED true",
    "VERIFIED false",
  ]);
  const all = await events(0, project.options);
  expect(all.filter(({ type, purpose }) => type === "check_finished" && purpose === "candidate")).toHaveLength(3);
  expect(new Set(project.calls().map(project.promptOf)).size).toBe(4);

  const ledger = JSON.parse(readFileSync(result.artifacts.ledger, "utf8"));
  expect(ledger.candidates.map(({ lineage }) => lineage.parent)).toEqual(Array(4).fill(result.base));
  expect(await reviewArtifact(result.artifacts.ledger)).toMatchObject({ tree: result.tree });
});

test("different agents share the lanes, and the first VERIFIED can end the others", async () => {
  const mark = `sleep 7${Math.floor(Math.random() * 1e6)}`;
  const project = shellProject({
    agents: { slow: { program: "command", command: mark }, quick: { program: "command", command: FIX } },
    controller: "gearbox",
    gearbox: { agents: ["slow", "quick"], first_verified: true },
  });
  expect((await solve("Fix addition", project.options)).candidates).toMatchObject([
    { agent: "slow", outcome: "stopped", selected: false },
    { agent: "quick", verdict: "VERIFIED", selected: true },
  ]);
  expect(processesWith(mark)).toEqual([]);
});

test("a replay file scripts each lane, and a retry builds on the selected candidate", async () => {
  const project = shellProject();
  const attempts = [
    { candidates: [entry({}), entry({ "add.sh": ". ./sum.sh\n" })] },
    { candidates: [entry({ "sum.sh": "echo 6\n" }), entry({ "sum.sh": "echo $(($1 + $2))\n" })] },
  ];
  const replayFile = project.beside("replay.json", { attempts });
  expect(await solve("Fix addition", { ...project.options, replayFile, controller: "gearbox" })).toMatchObject({
    attempts: 2,
    changed_files: ["add.sh", "sum.sh"],
    candidates: [{ verdict: "FALSIFIED" }, { verdict: "VERIFIED", selected: true }],
  });
});

// A challenger's prompt is made from the contract alone, which is frozen before any change is looked at.
import type { Contract } from "../contract.js";
import { relativeTo } from "../paths.js";
import type { Redactor } from "../secrets/redact.js";
import { fenced } from "../text.js";
import { sectioned } from "./prompt.js";

const JOB =
  "Someone else is changing this project to meet the goal below. You will not see their change. Write the tests that " +
  "tell a whole and careful change from one that only fixes the example. The current folder has the code as it is " +
  "before the change. Do not meet the goal yourself.";

const WHAT_TO_TEST = `1. The goal's own examples.
2. The sibling cases that the goal implies: other inputs of the same kind, the boundaries, the mirror-image operation, and other public ways into the same behaviour. Read the code to find them.
3. Nearby behaviour that works today and must stay, above all what a hasty fix would break.

Tests of the first two kinds should fail now, and those of the third should pass. About five to fifteen in all are enough.`;

const RULES = `- Test only what the goal settles. Where two right changes could differ, such as in a message's wording, an order, or an error's type, assert nothing. A wrong test holds up good work, so when in doubt leave it out.
- Go through public interfaces only. Use no name that neither the code nor the goal has: a test that guesses one is dropped.
- Follow the project's own tests in framework, style and place, so that its runner finds yours. They may be kept.
- Put them in new files, with "challenge" in each file's name. Any edit that is not to a test file is dropped, and so is the runner's configuration. Add no dependency.
- Give each case a test of its own, with an assertion and a name that says what must hold. Each must be quick, and depend on no chance, clock, network or other test.
- Run them if you can, and see that each one that fails does so for the goal's reason. Leave the files on disk; do not commit.`;

export function challengePrompt(contract: Contract, redact: Redactor): string {
  const { goal, checks, folder, program_text, agent_instructions } = contract;
  const commands = checks.map(
    ({ command, cwd }) => `- \`${command}\`${cwd === folder ? "" : ` in ${relativeTo(folder, cwd)}`}`,
  );
  return sectioned([
    ["Your job", JOB],
    ["Goal", fenced(goal)],
    ["What to test", WHAT_TO_TEST],
    ["Rules", RULES],
    ["How the project's tests are run", `${redact(commands.join("\n"))}\n\nYour files get the same runner.`],
    ["Standing instructions", program_text],
    ["The repository's instructions for agents", agent_instructions],
  ]);
}

// Reading a change, and deciding on it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { approve, show, solve } from "../../src/index.js";
import { startGitHub } from "../forge/github-server.js";
import { hostedProject } from "../forge/hosted-project.js";
import { has } from "../support/needs.js";
import { scratchFolder, startCli, writeFiles } from "../support/project.js";
import { SHAPES, TRIANGLE_TEST } from "../support/samples.js";
import { staffedProject, startServer, TOKEN } from "../support/server.js";
import { FIX, REJECT, until } from "../support/shell-project.js";
import { hasFocus, isInView, PATIENT, servedProject, visit } from "./visit.js";

describe.runIf(has("chromium"))("a review", () => {
  const signals = scratchFolder();
  const reviser = `cat > ${signals}/prompt; case "$(cat ${signals}/prompt)" in
    *"Name the arguments"*) echo '# A and B' >> add.sh ;;
    *"Say what it does"*) until [ -e ${signals}/go ]; do sleep 0.1; done; echo '# Adds.' >> add.sh ;;
    *) ${FIX}; echo 'It adds now.' > NOTES.txt ;;
  esac`;
  const project = servedProject(
    { reviser },
    { "dos.txt": "one\ntwo\n", "end.txt": "last\n", "pair.txt": "width = 10 cm\nheight is 20 mm\n" },
  );
  const ui = visit(project);
  const { see, press, confirm, dialog, region, link, button } = ui;

  const solved = (goal, builder, reviewer, more) => solve(goal, { ...project.crew(builder, reviewer), ...more });
  const submitted = async (goal) => (await ui.server.post("/tasks", { goal })).body;
  const lineAbove = (locator) => locator.locator("xpath=ancestor::tr/preceding-sibling::tr[1]").innerText();
  const added = () => ui.page.locator(".diff .added .line-text").allInnerTexts();
  const expectAdded = (lines) => expect.poll(added, PATIENT).toEqual(lines);
  async function comment(place, text) {
    await press(`Comment on ${place}`);
    await ui.page.keyboard.type(text);
  }

  test("asks for changes twice, keeps the rest of the change, and loses nothing to a kill", async () => {
    const first = await submitted("Fix addition");
    await ui.open(`runs/${first.run_id}`);
    await comment("add.sh:1", "Say what it does");
    await comment("add.sh:1 (removed)", "Good riddance");
    await ui.page.reload();
    await button("Send 2 comments").waitFor();

    await ui.server.stop();
    const { config } = project.options;
    const { child, finished } = startCli(["serve", "--port", `${ui.server.port}`, "--config", config], {
      cwd: project.root,
      env: project.env,
    });
    onTestFinished(() => void child.kill());
    await until(() => ui.server.call("/health").catch(() => null));
    await press("Send 2 comments");
    await ui.page.getByLabel("Your name").fill("on call");
    await ui.expectUsable();
    await confirm("Ask for changes");
    await link(/reviser writes the change running/).waitFor();
    await ui.server.post("/queue/pause");
    child.kill("SIGKILL");
    await finished;

    await ui.restart();
    await see("Its process died", ui.page.locator(".byline"));
    expect(await ui.page.locator(".timeline").innerText()).not.toContain("running");
    expect((await project.cli(["status"])).stdout).toContain("its process died");
    await ui.go("Overview");
    await see("Its process died", region("Under way"));
    await link(/Fix addition/, region("Under way")).click();
    writeFiles(signals, { go: "" });
    await press("Resume queue");
    await confirm("Resume queue");
    await expectAdded(["# Adds."]);
    expect(readFileSync(join(signals, "prompt"), "utf8")).toMatch(/add\.sh:1[^]*Good riddance/);
    expect(await ui.page.getByRole("list", { name: "What people decided" }).innerText()).toMatch(
      /on call \(API\) asked for changes[^]*add.sh:1\s+Say what it does/,
    );

    await button("Ask for changes").waitFor();
    await ui.page.keyboard.press("c");
    await ui.page.getByLabel("What should be different").fill("Name the arguments");
    await confirm("Ask for changes");
    await expectAdded(["# A and B"]);
    await button("Approve").waitFor();
    await link("The whole change").click();
    await expectAdded(["echo $(($1 + $2))", "# Adds.", "# A and B", "It adds now."]);

    await link("See the earlier change").click();
    await see("This change can still be approved");
    await see("Name the arguments");
    await press("Go back and approve");
    await see(/This discards the revision in run/, dialog());
    await confirm("Go back and approve");
    await see("Delivered on");
    const { delivery } = await show(first.task_id, project.options);
    expect(project.git("show", `${delivery.branch}:add.sh`)).toBe("echo $(($1 + $2))\n# Adds.");
    expect(project.git("show", `${delivery.branch}:NOTES.txt`)).toBe("It adds now.");
  });

  test("refuses a control if the task has moved since it was opened, and says what it would discard", async () => {
    const { run_id } = await submitted("Fix addition again");
    await ui.open(`runs/${run_id}`);
    await button("Approve").waitFor();
    await press("Roll back");
    await see(/This discards the change to NOTES.txt, add.sh/, dialog());
    const { delivery } = await approve(run_id, { ...project.options, by: "another", reason: "It reads well" });
    await press("Roll back", dialog());
    await see("has moved on since you looked", dialog());
    expect(project.branches()).toContain(delivery.branch);

    await press("Cancel");
    await see("It reads well");
    await press("Roll back");
    await see(`the branch ${delivery.branch}`, dialog());
  });

  test("shows an objection to an earlier attempt with the same tree, at its line and before an approval", async () => {
    const { run_id, attempts } = await solved("Fix addition, twice alike", FIX, REJECT);
    expect(attempts).toBe(2);
    await ui.open(`inbox?run=${run_id}`);
    await see("Attempt 2", region("Verdict"));
    expect(await lineAbove(region("add.sh").getByText("Add a comment."))).toContain("$1 + $2");
    await press("Approve");
    await see("Add a comment.", dialog());
    await ui.expectUsable();

    await confirm("Approve");
    await see("Delivered on");
    await expect.poll(() => hasFocus(ui.page.getByRole("article", { name: "The run" })), PATIENT).toBe(true);
  });

  test("marks what no colour shows, and gives the checks to both candidates with one tree", async () => {
    const edits = `printf 'one\\r\\ntwo\\r\\n' > dos.txt; printf last > end.txt; printf 'width = 11 cm\\nheight is 21 mm\\n' > pair.txt`;
    const gearbox = { controller: "gearbox", candidates: 2 };
    const { run_id } = await solved("Fix addition in two lanes", `${FIX}; ${edits}`, undefined, gearbox);
    await ui.open(`runs/${run_id}`);
    await see("line endings differ", region("dos.txt"));
    expect(await region("dos.txt").locator(".ending").allInnerTexts()).toEqual(["LF", "LF", "CRLF", "CRLF"]);
    await see("No newline at the end of the file", region("end.txt").locator(".added"));
    expect(await region("pair.txt").locator("mark").allInnerTexts()).toEqual(["10", "20", "11", "21"]);

    for (const lane of [1, 2]) {
      await link(`Attempt 1, candidate ${lane}`).click();
      await see(`candidate ${lane}`, region("Verdict"));
      await link(/check\.sh after the change.* passed/)
        .first()
        .waitFor();
      expect(await region("Timeline").innerText()).not.toContain("failed");
    }

    for (const _ of ["once", "again"]) {
      await link(/writes the change/).click();
      const summary = ui.page.locator("summary", { hasText: "writes the change" });
      await expect.poll(async () => [await isInView(summary), await hasFocus(summary)], PATIENT).toEqual([true, true]);
      await ui.page.setViewportSize({ width: 1280, height: 200 });
    }
    await link("Events").click();
    expect(await ui.page.locator(".event-list").innerText()).not.toContain("failed");
  });

  /** Shows a run of another project, on a server that takes this one's place. */
  async function openElsewhere(other, { run_id }) {
    other.env.CBC_API_TOKEN = TOKEN;
    await ui.server.stop();
    ui.server = await startServer(other, { port: ui.server.port, work: false });
    await ui.page.setViewportSize({ width: 1280, height: 800 });
    await ui.open(`runs/${run_id}`);
  }

  test("has the evidence on the diff, and the file that most needs a look first", async () => {
    const body = 'if (base < 0) {\n    throw new RangeError("base");\n  }\n  return (base * height) / 2;';
    const source = SHAPES["src/shapes.js"].replace("return base * height;", body);
    const shapes = staffedProject({
      fixer: { files: { "README.md": "Shapes\n", "src/shapes.js": source, ...TRIANGLE_TEST } },
    });
    await openElsewhere(shapes, await solve("triangle() is twice too large", shapes.options));

    expect(await region("Verdict").innerText()).toMatch(
      /Why it waits\s+\S[^]*Shown\s+.*1 test went from red to green[^]*Not shown\s+No test ran 1 changed line/,
    );
    const marked = (label) => ui.page.locator("tr", { has: ui.page.getByLabel(label) }).allInnerTexts();
    await region("src/shapes.js").waitFor();
    expect(await marked("No test ran this line")).toEqual([expect.stringContaining("throw new RangeError")]);
    expect((await marked("A test ran this line")).join()).toContain("(base * height) / 2");
    expect(await ui.page.locator(".file-diff > header code").first().innerText()).toBe("src/shapes.js");
    await see('"triangle" is red before the change', region("test/shapes.test.js"));
    await ui.expectUsable();
  });

  test("delivers an approved change as a pull request, and links to it", async () => {
    const forge = await startGitHub();
    onTestFinished(() => forge.stop());
    const hosted = await hostedProject(forge, { delivery: "pull-request", required: null, reviewer: "none" });
    await openElsewhere(hosted, await solve("Fix addition", hosted.crew(FIX)));
    await press("Approve");
    await confirm("Approve");
    await see("Pull request #1 is open.");
    expect(await link("Open it").getAttribute("href")).toMatch(/\/pull\/1$/);
    await see("Pull request open", ui.page.locator(".byline"));
    await link("Runs").first().click();
    await see("Pull request open", ui.page.locator("table.rows td.wide-only"));
  });
});

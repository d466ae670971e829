import { z } from "zod";
import { LineComment } from "../../core/run/carried.js";
import type { TaskControl } from "../../core/run/controls.js";
import * as cbc from "../../index.js";
import { runs } from "../../library/queries/queries.js";
import { type Caller, callerName } from "../callers.js";
import { QueueReport, Run } from "../shapes.js";
import { body, byId, json, personName, type Routes } from "./describe.js";

const Person = z.strictObject({
  by: personName,
  reason: z.string().max(2000).optional(),
});
type Person = z.infer<typeof Person>;

const OnTask = Person.extend({
  if_state: z.string().optional().describe("The `state_id` that was seen. If the task has moved on, this is refused."),
});
type OnTask = z.infer<typeof OnTask>;

const Approval = OnTask.extend({
  tree: z.string().optional().describe("The tree that was reviewed. If the run has another, the approval is refused."),
  keep_tests: z.boolean().optional().describe("First add the challenge tests that it passes, and verify it again."),
});
const NewGoal = OnTask.extend({ goal: z.string().trim().min(1) });
const Revision = OnTask.omit({ reason: true }).extend({
  text: z.string().optional().describe("What should be different. It may be left out where there are comments."),
  comments: z.array(LineComment.extend({ text: z.string().trim().min(1) })).optional(),
});

const QUEUE_CONTROLS = [
  ["pause", cbc.pause, "Start no further task"],
  ["resume", cbc.resume, "Open the queue again"],
  ["stop", cbc.stop, "Pause the queue, and end every running agent and check"],
] as const;

export const controls: Routes = (app, { options, unscoped, lastCall }) => {
  const signed = (caller: Caller, { by, reason }: Person, within = options): cbc.ControlOptions => ({
    ...within,
    signal: lastCall,
    by: callerName(caller, by),
    reason,
  });

  function control<Body extends OnTask>(
    name: TaskControl,
    summary: string,
    schema: z.ZodType<Body>,
    act: (id: string, person: cbc.TaskControlOptions, request: Body) => Promise<cbc.RunResult>,
  ): void {
    for (const noun of ["Run", "Task"])
      app.openapi(
        {
          method: "post",
          path: `/${noun.toLowerCase()}s/{id}/${name}`,
          operationId: name + noun,
          summary,
          request: { params: byId, body: body(schema as z.ZodType<OnTask>, name === "goal" || name === "revise") },
          responses: json(Run),
        },
        async (c) => {
          const request = c.req.valid("json") as Body;
          const person = { ...signed(c.get("caller"), request), ifState: request.if_state };
          return c.json(await act(c.req.valid("param").id, person, request), 200);
        },
      );
  }

  control(
    "approve",
    "Approve a waiting change, and deliver it. UNPROVEN needs a reason",
    Approval,
    (id, person, { tree, keep_tests }) => cbc.approve(id, { ...person, tree, keepTests: keep_tests }),
  );
  control("revise", "Have the agent go on from the waiting change", Revision, (id, person, { text = "", comments }) =>
    cbc.revise(id, text, { ...person, comments }),
  );
  control("reject", "End a task that waits", OnTask, cbc.reject);
  control("release", "Queue a new run of a task that is quarantined, held or over", OnTask, cbc.release);
  control("goal", "Start afresh, with another goal", NewGoal, (id, person, { goal }) => cbc.goal(id, goal, person));
  control("rollback", "End a task, and discard its workspaces and its branch", OnTask, cbc.rollback);
  control("stop", "End one task's agents and checks", OnTask, cbc.stopTask);
  control("resume", "Put a stopped task back in the queue", OnTask, cbc.resumeTask);

  for (const [name, act, summary] of QUEUE_CONTROLS)
    app.openapi(
      {
        method: "post",
        path: `/queue/${name}`,
        operationId: `${name}Queue`,
        summary,
        request: { body: body(Person, false) },
        responses: json(QueueReport),
      },
      async (c) => {
        const { queue, running } = await act(signed(c.get("caller"), c.req.valid("json"), unscoped));
        const ours = await runs({ ...options, states: ["running"], limit: Number.MAX_SAFE_INTEGER });
        return c.json({ queue, running: running.filter(({ seq }) => ours.some((row) => row.seq === seq)) }, 200);
      },
    );
};

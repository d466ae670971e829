import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Intent } from "../../../src/core/contract.js";
import type { Choices } from "../../../src/server/shapes.js";
import type { RunResult } from "../../../src/views/result.js";
import { post } from "../api/client.js";
import { runPath, useChoices } from "../api/queries.js";
import { Dialog } from "../parts/dialog.js";
import { type Choice, Field, Options } from "../parts/fields.js";
import { FormDialog } from "../parts/form-dialog.js";
import { Loaded, Notice } from "../parts/states.js";
import { lastName } from "../text/format.js";
import { QueueNotices } from "./queue-notices.js";
import { NameField } from "./signature.js";

const INTENTS: Record<Intent, string> = {
  fix: "Fix: a test must go from red to green",
  change: "Change: nothing may break",
  refactor: "Refactor: behaviour must stay the same",
  delete: "Delete: nothing may still refer to it",
};

/** The default. A change that then lacks only a witness waits for a person, where a fix would fail. */
const UNNAMED_INTENT: Choice = ["", "Not sure: a fix, unless no test shows one"];

/** By its folder's name, unless another has that too. */
export function repositoryChoices({ repositories }: Choices): Choice[] {
  const names = repositories.map(lastName);
  return repositories.map((path) => [
    path,
    names.filter((name) => name === lastName(path)).length > 1 ? path : lastName(path),
  ]);
}

export function NoRepository(): ReactNode {
  return (
    <Notice tone="plain" title="This server has no project.">
      Whoever runs it can start it inside a repository.
    </Notice>
  );
}

export function NewTask({ onClose }: { onClose: () => void }): ReactNode {
  const [, navigate] = useLocation();
  const query = useChoices();
  const choices = query.data;
  if (!choices?.repositories.length)
    return (
      <Dialog title="New task" onClose={onClose}>
        <Loaded query={query}>{() => <NoRepository />}</Loaded>
      </Dialog>
    );

  const send = async (fields: object, request_id: string): Promise<void> =>
    navigate(runPath((await post<RunResult>("/tasks", { ...fields, request_id })).run_id));
  return (
    <FormDialog title="New task" verb="Submit" draftKey="new task" send={send} onClose={onClose}>
      <Field label="Goal">
        <textarea name="goal" rows={5} required placeholder="What should change, and how you would know that it has" />
      </Field>
      <div className="field-pair">
        <Field label="Repository">
          <select name="repository">
            <Options choices={repositoryChoices(choices)} />
          </select>
        </Field>
        <Field label="Agent">
          <select name="agent">
            <Options choices={[["", "The default"], ...choices.agents.map((name): Choice => [name, name])]} />
          </select>
        </Field>
      </div>
      <div className="field-pair">
        <Field label="Intent">
          <select name="intent">
            <Options choices={[UNNAMED_INTENT, ...Object.entries(INTENTS)]} />
          </select>
        </Field>
        <NameField />
      </div>
      <QueueNotices beforeSubmitting />
    </FormDialog>
  );
}

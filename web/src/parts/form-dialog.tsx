import { useMutation } from "@tanstack/react-query";
import { LoaderCircle } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { keepDraft, readDraft } from "../api/drafts.js";
import { LIVE, queryClient } from "../api/queries.js";
import { Dialog, type DialogProps } from "./dialog.js";
import { Failure } from "./states.js";

export type Fields = Record<string, string>;

interface FormDialogProps extends DialogProps {
  verb: string;
  /** What is typed is kept under this key until it has been sent. */
  draftKey: string;
  isDestructive?: boolean;
  /** Gets the named fields that are not blank. `requestId` stays the same until a sending has succeeded. */
  send: (fields: Fields, requestId: string) => Promise<unknown>;
}

interface Draft {
  fields: Fields;
  requestId: string;
}

/** `crypto.randomUUID` is missing on a page that is served without TLS. */
const newRequestId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

function fieldsOf(form: HTMLFormElement): Fields {
  const filled = [...new FormData(form)].filter(([, value]) => typeof value === "string" && value.trim() !== "");
  return Object.fromEntries(filled) as Fields;
}

/** A browser takes white space for an answer, and the server does not. */
function requireText(form: HTMLFormElement): boolean {
  for (const field of form.querySelectorAll<HTMLInputElement>("[required]"))
    if (field.value.trim() === "") field.value = "";
  return form.reportValidity();
}

/** The name for the record is kept apart from any draft. */
function restore(form: HTMLFormElement, fields: Fields): void {
  for (const field of form.querySelectorAll<HTMLInputElement>("[name]:not([type=checkbox], [name=by])"))
    field.value = fields[field.name] ?? field.value;
}

function submitOnControlEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

/** A refusal is shown in it, and what was typed stays. A request cannot be taken back, so it stays open until the answer. */
export function FormDialog(props: FormDialogProps): ReactNode {
  const { title, verb, draftKey, isDestructive, send, onClose, children } = props;
  const form = useRef<HTMLFormElement>(null);
  const [restored, setRestored] = useState(() => readDraft<Draft>(draftKey));
  const [requestId] = useState(() => restored?.requestId ?? newRequestId());
  useEffect(() => {
    if (form.current && restored) restore(form.current, restored.fields);
  }, [restored]);

  const { mutate, isPending, error } = useMutation({
    mutationKey: [draftKey],
    mutationFn: (fields: Fields) => send(fields, requestId),
    async onSettled(_, failure) {
      if (!failure) keepDraft(draftKey);
      // So that the page behind offers no control that has just been used.
      await queryClient.invalidateQueries({ queryKey: [LIVE] });
      if (!failure) onClose();
    },
  });
  function submit(element: HTMLFormElement): void {
    // A second click can come before `isPending` is drawn.
    if (queryClient.isMutating({ mutationKey: [draftKey] }) === 0 && requireText(element)) mutate(fieldsOf(element));
  }
  function startOver(): void {
    keepDraft(draftKey);
    setRestored(undefined);
    form.current?.reset();
  }

  return (
    <Dialog title={title} isLocked={isPending} onClose={onClose}>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- the keys come from its fields */}
      <form
        ref={form}
        onKeyDown={submitOnControlEnter}
        onChange={({ currentTarget }) => keepDraft(draftKey, { fields: fieldsOf(currentTarget), requestId })}
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        {children}
        {error && <Failure error={error} />}
        <footer>
          {restored && (
            <button type="button" className="start-over" disabled={isPending} onClick={startOver}>
              Discard the draft
            </button>
          )}
          <button type="button" disabled={isPending} onClick={onClose}>
            Cancel
          </button>
          <button type="submit" className={isDestructive ? "danger" : "primary"} aria-disabled={isPending}>
            {isPending && <LoaderCircle className="spin" />}
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

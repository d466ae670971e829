import { useMutation } from "@tanstack/react-query";
import { LoaderCircle, X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { refresh } from "../api/live.js";
import { Failure } from "./states.js";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser holds the focus inside it. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement;
    element.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={element} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      <button type="button" className="icon close" aria-label="Close" onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  isDestructive?: boolean;
  /** Gets the named fields that are not empty. */
  send: (fields: Record<string, string>) => Promise<unknown>;
}

/** A refusal is shown in it, and what was typed stays. */
export function FormDialog({ title, verb, isDestructive, send, onClose, children }: FormDialogProps): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: send,
    onSuccess: onClose,
    onSettled: () => void refresh(),
  });
  const fieldsOf = (form: HTMLFormElement): Record<string, string> =>
    Object.fromEntries(
      [...new FormData(form)].flatMap(([name, value]) => (value && typeof value === "string" ? [[name, value]] : [])),
    );
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!isPending) mutate(fieldsOf(event.currentTarget));
        }}
      >
        {children}
        {error && <Failure error={error} />}
        <footer>
          <button type="button" onClick={onClose}>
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

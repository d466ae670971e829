import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef } from "react";

export interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser holds the focus inside it. While it `isLocked`, nothing closes it. */
export function Dialog({ title, isLocked, onClose, children }: DialogProps & { isLocked?: boolean }): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement;
    element.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);
  return (
    // A browser lets no page refuse a second Escape, so a locked dialog opens again.
    <dialog ref={element} aria-labelledby={id} onClose={isLocked ? () => element.current?.showModal() : onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      <button type="button" className="icon close" aria-label="Close" disabled={isLocked} onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}

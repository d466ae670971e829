import { type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { useMay } from "../api/queries.js";
import { Dialog } from "../parts/dialog.js";
import { SECTIONS } from "./sections.js";

export type Overlay = "task" | "shortcuts";

function moveAmongRows(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  rows[Math.max(0, rows.findIndex((row) => row === document.activeElement) + step)]?.focus();
}

export function useShortcuts(open: (overlay: Overlay) => void): void {
  const [, navigate] = useLocation();
  useEffect(() => {
    const single: Record<string, () => void> = {
      n: () => open("task"),
      "?": () => open("shortcuts"),
      "/": () => document.querySelector<HTMLElement>("input[type=search]")?.focus(),
      j: () => moveAmongRows(1),
      k: () => moveAmongRows(-1),
    };
    let previous = "";
    function hear(event: KeyboardEvent): void {
      const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const section = previous === "g" && SECTIONS.find(({ key }) => key === event.key);
      const act = section ? () => navigate(section.path) : single[event.key];
      previous = event.key;
      if (act) event.preventDefault();
      act?.();
    }
    addEventListener("keydown", hear);
    return () => removeEventListener("keydown", hear);
  }, [navigate, open]);
}

const LISTED = [
  ...SECTIONS.map(({ key, name }) => ({ keys: ["g", key], does: name })),
  { keys: ["n"], does: "New task" },
  { keys: ["/"], does: "Search" },
  { keys: ["j"], does: "Next row" },
  { keys: ["k"], does: "Previous row" },
];

export function Shortcuts({ onClose }: { onClose: () => void }): ReactNode {
  const maySubmit = useMay("submitter");
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      <ul className="shortcuts">
        {LISTED.filter(({ keys }) => maySubmit || keys[0] !== "n").map(({ keys, does }) => (
          <li key={does}>
            <span>{does}</span>
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </li>
        ))}
      </ul>
    </Dialog>
  );
}

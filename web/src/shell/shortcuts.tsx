import { type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { useMay } from "../api/queries.js";
import { Dialog } from "../parts/dialog.js";
import { overlay } from "./overlay.js";
import { SECTIONS } from "./sections.js";

/** From the row that has the focus, or else from the one that is open. */
function moveAmongRows(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const from = rows.find((row) => row === document.activeElement) ?? rows.find((row) => row.ariaCurrent);
  rows[from ? Math.max(0, rows.indexOf(from) + step) : 0]?.focus();
}

export function useShortcuts(): void {
  const [, navigate] = useLocation();
  useEffect(() => {
    const single: Record<string, () => void> = {
      n: () => overlay.set("task"),
      "?": () => overlay.set("shortcuts"),
      "/": () => document.querySelector<HTMLElement>("input[type=search]")?.focus(),
      j: () => moveAmongRows(1),
      k: () => moveAmongRows(-1),
    };
    let previous = "";
    function hear(event: KeyboardEvent): void {
      const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const section = previous === "g" && SECTIONS.find(({ key }) => key === event.key);
      const button = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
      const act = section ? () => navigate(section.path) : button ? () => button.click() : single[event.key];
      previous = event.key;
      if (act) event.preventDefault();
      act?.();
    }
    addEventListener("keydown", hear);
    return () => removeEventListener("keydown", hear);
  }, [navigate]);
}

const LISTED = [
  ...SECTIONS.map(({ key, name }) => ({ keys: ["g", key], does: name })),
  { keys: ["n"], does: "New task" },
  { keys: ["/"], does: "Search" },
  { keys: ["j"], does: "Next row" },
  { keys: ["k"], does: "Previous row" },
  { keys: ["a"], does: "Approve" },
  { keys: ["c"], does: "Ask for changes" },
  { keys: ["."], does: "Next in the inbox" },
  { keys: ["Ctrl", "Enter"], does: "Confirm a dialog" },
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

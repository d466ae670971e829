import { Monitor, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { keptCell, useCell } from "../api/cell.js";

/** Empty follows the system. */
const theme = keptCell("cbc.theme");
const applyTheme = (): void => void (document.documentElement.style.colorScheme = theme.get());
theme.subscribe(applyTheme);
applyTheme();

export function ThemeButton(): ReactNode {
  const now = useCell(theme);
  const [Icon, next] = now === "light" ? [Sun, "dark"] : now === "dark" ? [Moon, ""] : [Monitor, "light"];
  const label = `Theme: ${now || "system"}`;
  return (
    <button type="button" className="icon" aria-label={label} title={label} onClick={() => theme.set(next)}>
      <Icon />
    </button>
  );
}

import { Keyboard, LogOut, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useCell } from "../api/cell.js";
import { token } from "../api/client.js";
import { connection } from "../api/live.js";
import { useMay, useMe, useStatus } from "../api/queries.js";
import { sentence } from "../text/format.js";
import mark from "./mark.svg";
import { SECTIONS } from "./sections.js";
import type { Overlay } from "./shortcuts.js";
import { ThemeButton } from "./theme.js";

export function Sidebar({ open }: { open: (overlay: Overlay) => void }): ReactNode {
  const [here] = useLocation();
  const { waiting_human = 0, quarantined = 0 } = useStatus().data?.counts ?? {};
  const waiting = waiting_human + quarantined;
  const me = useMe();
  const maySubmit = useMay("submitter");
  const state = useCell(connection);
  return (
    <header className="sidebar">
      <Link href="/" className="brand">
        <img src={mark} alt="" />
        <span>
          <strong>cbc</strong>
          <small>Correct by Construction</small>
        </span>
      </Link>
      {maySubmit && (
        <button type="button" className="new-task" onClick={() => open("task")}>
          <Plus />
          New task
          <kbd aria-hidden>n</kbd>
        </button>
      )}
      <nav aria-label="Sections">
        {SECTIONS.map(({ path, name, Icon }) => (
          <Link key={path} href={path} aria-current={path === `/${here.split("/")[1]}` ? "page" : undefined}>
            <Icon />
            {name}
            {path === "/inbox" && waiting > 0 && <span className="count">{waiting}</span>}
          </Link>
        ))}
      </nav>
      {me?.name && (
        <p className="signed-in" title={`Signed in as ${me.name}`}>
          <strong>{me.name}</strong>
          <small>{sentence(me.role)}</small>
        </p>
      )}
      <div className="sidebar-foot">
        <output className={`connection ${state}`}>{sentence(state)}</output>
        <button
          type="button"
          className="icon wide-only"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts"
          onClick={() => open("shortcuts")}
        >
          <Keyboard />
        </button>
        <ThemeButton />
        <button
          type="button"
          className="icon"
          aria-label="Forget the token"
          title="Forget the token"
          onClick={() => token.set("")}
        >
          <LogOut />
        </button>
      </div>
    </header>
  );
}

import { Keyboard, LogOut, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { capitalised } from "../../../src/views/style.js";
import { useCell } from "../api/cell.js";
import { connection } from "../api/live.js";
import { NEEDS_PERSON, useMay, useMe, useTaskCount } from "../api/queries.js";
import { signIn } from "../api/token.js";
import mark from "./mark.svg";
import { overlay } from "./overlay.js";
import { SECTIONS } from "./sections.js";
import { ThemeButton } from "./theme.js";

export function Sidebar(): ReactNode {
  const [here] = useLocation();
  const waiting = useTaskCount(NEEDS_PERSON) ?? 0;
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
        <button type="button" className="new-task" onClick={() => overlay.set("task")}>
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
          <small>{capitalised(me.role)}</small>
        </p>
      )}
      <div className="sidebar-foot">
        <output className={`connection ${state}`}>{capitalised(state)}</output>
        <button
          type="button"
          className="icon wide-only"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts"
          onClick={() => overlay.set("shortcuts")}
        >
          <Keyboard />
        </button>
        <ThemeButton />
        <button
          type="button"
          className="icon"
          aria-label="Forget the token"
          title="Forget the token"
          onClick={() => signIn("")}
        >
          <LogOut />
        </button>
      </div>
    </header>
  );
}

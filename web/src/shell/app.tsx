import { Compass, WifiOff } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Route, Switch, useLocation } from "wouter";
import { useCell } from "../api/cell.js";
import { connection, followLedger } from "../api/live.js";
import { useMay } from "../api/queries.js";
import { token } from "../api/token.js";
import { NewTask } from "../controls/new-task.js";
import { QueueNotices } from "../controls/queue-notices.js";
import { Benchmarks } from "../pages/benchmarks.js";
import { Certificate } from "../pages/certificate.js";
import { Inbox } from "../pages/inbox.js";
import { Ledger } from "../pages/ledger.js";
import { MapPage } from "../pages/map.js";
import { Overview } from "../pages/overview.js";
import { Runs } from "../pages/runs.js";
import { Page } from "../parts/layout.js";
import { Empty, Notice } from "../parts/states.js";
import { RunView } from "../run/run-view.js";
import { Boundary } from "./boundary.js";
import { keepFocus } from "./keep-focus.js";
import { overlay } from "./overlay.js";
import { Shortcuts, useShortcuts } from "./shortcuts.js";
import { Sidebar } from "./sidebar.js";
import { SignIn } from "./sign-in.js";

export function App(): ReactNode {
  const given = useCell(token);
  return given ? <Dashboard key={given} /> : <SignIn />;
}

function Dashboard(): ReactNode {
  const opened = useCell(overlay);
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  const maySubmit = useMay("submitter");
  useEffect(followLedger, []);
  useEffect(keepFocus, []);
  useShortcuts();
  // As after a real page load, reading and tabbing start from the top of the new page.
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);

  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <Sidebar />
      <main id="main" ref={main} tabIndex={-1}>
        {useCell(connection) === "reconnecting" && (
          <Notice tone="warn" icon={WifiOff} title="The server does not answer.">
            What you see may be out of date. The page catches up by itself when the server is back.
          </Notice>
        )}
        <QueueNotices />
        <Boundary key={path}>
          <Pages />
        </Boundary>
      </main>
      {opened === "task" && maySubmit && <NewTask onClose={() => overlay.set(null)} />}
      {opened === "shortcuts" && <Shortcuts onClose={() => overlay.set(null)} />}
    </div>
  );
}

function Pages(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={Overview} />
      <Route path="/inbox" component={Inbox} />
      <Route path="/runs" component={Runs} />
      <Route path="/runs/:id">{({ id }) => <RunView key={id} id={id} />}</Route>
      <Route path="/runs/:id/certificate">{({ id }) => <Certificate id={id} />}</Route>
      <Route path="/map" component={MapPage} />
      <Route path="/ledger" component={Ledger} />
      <Route path="/ledger/certificate">{() => <Certificate />}</Route>
      <Route path="/benchmarks" component={Benchmarks} />
      <Route>
        <Page title="Not found">
          <Empty icon={Compass} title="There is no page at this address" />
        </Page>
      </Route>
    </Switch>
  );
}

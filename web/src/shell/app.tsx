import { Compass, WifiOff } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useRef, useState } from "react";
import { Route, Switch, useLocation } from "wouter";
import { useCell } from "../api/cell.js";
import { token } from "../api/client.js";
import { connection, followLedger } from "../api/live.js";
import { useMay } from "../api/queries.js";
import { NewTask } from "../controls/new-task.js";
import { QueueNotices } from "../controls/queue-notices.js";
import { Certificate } from "../pages/certificate.js";
import { Inbox } from "../pages/inbox.js";
import { Ledger } from "../pages/ledger.js";
import { MapPage } from "../pages/map.js";
import { Overview } from "../pages/overview.js";
import { Runs } from "../pages/runs.js";
import { Page } from "../parts/layout.js";
import { Empty, Loading, Notice } from "../parts/states.js";
import { RunView } from "../run/run-view.js";
import { Boundary } from "./boundary.js";
import { type Overlay, Shortcuts, useShortcuts } from "./shortcuts.js";
import { Sidebar } from "./sidebar.js";
import { SignIn } from "./sign-in.js";

// The charts weigh as much as all the rest.
const Benchmarks = lazy(() => import("../pages/benchmarks.js"));

export function App(): ReactNode {
  const given = useCell(token);
  return given ? <Dashboard key={given} /> : <SignIn />;
}

function Dashboard(): ReactNode {
  const [overlay, open] = useState<Overlay | null>(null);
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  const maySubmit = useMay("submitter");
  useEffect(followLedger, []);
  useShortcuts(open);
  // As after a real page load, reading and tabbing start from the top of the new page.
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);

  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <Sidebar open={open} />
      <main id="main" ref={main} tabIndex={-1}>
        {useCell(connection) === "reconnecting" && (
          <Notice tone="warn" icon={WifiOff} title="The server does not answer.">
            What you see may be out of date. The page catches up by itself when the server is back.
          </Notice>
        )}
        <QueueNotices />
        <Boundary key={path}>
          <Suspense fallback={<Loading />}>
            <Pages />
          </Suspense>
        </Boundary>
      </main>
      {overlay === "task" && maySubmit && <NewTask onClose={() => open(null)} />}
      {overlay === "shortcuts" && <Shortcuts onClose={() => open(null)} />}
    </div>
  );
}

function Pages(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={Overview} />
      <Route path="/inbox" component={Inbox} />
      <Route path="/runs" component={Runs} />
      <Route path="/runs/:id">{({ id }) => <RunView id={id} />}</Route>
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

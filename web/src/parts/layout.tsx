import { type ReactNode, useId } from "react";

interface Titled {
  title: string;
  /** Stands at the end of the title's row. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, aside, children }: Titled & { about?: string }): ReactNode {
  return (
    <>
      <title>{`${title} · cbc`}</title>
      <header className="page-head">
        <div>
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        {aside && <div className="cluster">{aside}</div>}
      </header>
      {children}
    </>
  );
}

export function Card({ title, aside, children }: Titled): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A name with nothing to say is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          (value === 0 || value) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** What scrolls must take the focus, or a keyboard could not scroll it. */
export function Scroller({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex
    <section className={`scroller ${className}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function Code({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Scroller label={label} className="code">
      <pre>{children}</pre>
    </Scroller>
  );
}

/** Our messages put code between backticks. Nothing else in them is markup. */
export function Prose({ children }: { children: string }): ReactNode {
  return children.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}

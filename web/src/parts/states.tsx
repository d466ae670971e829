import type { UseQueryResult } from "@tanstack/react-query";
import { Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/client.js";
import { sentence } from "../text/format.js";
import type { Tone } from "./badges.js";
import { Prose } from "./layout.js";

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <output className="loading" aria-label="Loading">
      <i />
      <i />
      <i />
    </output>
  );
}

interface NoticeProps {
  tone: Tone;
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Notice({ tone, icon: Icon = Info, title, children, action }: NoticeProps): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <p>
        <strong>
          <Prose>{title}</Prose>
        </strong>{" "}
        {typeof children === "string" ? <Prose>{children}</Prose> : children}
      </p>
      {action}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }): ReactNode {
  const again = retry && (
    <button type="button" onClick={() => void retry()}>
      Try again
    </button>
  );
  return (
    <Notice tone="bad" icon={TriangleAlert} title={`${sentence(error.message)}.`} action={again}>
      {error instanceof ApiError && error.hint}
    </Notice>
  );
}

interface LoadedProps<T> {
  query: Pick<UseQueryResult<T>, "data" | "error"> & { refetch(): unknown };
  children: (data: T) => ReactNode;
}

/** What was fetched stays while the server is away. What the server now refuses does not. */
export function Loaded<T>({ query: { data, error, refetch }, children }: LoadedProps<T>): ReactNode {
  const isAway = error instanceof ApiError && error.status === 0;
  if (error && (data === undefined || !isAway)) return <Failure error={error} retry={refetch} />;
  return data === undefined ? <Loading /> : children(data);
}

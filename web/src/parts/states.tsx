import type { UseQueryResult } from "@tanstack/react-query";
import { Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { capitalised } from "../../../src/views/style.js";
import { ApiError } from "../api/client.js";
import { advice } from "../text/advice.js";
import type { Tone } from "./badges.js";
import { Prose } from "./layout.js";

export function Empty({
  icon: Icon,
  title,
  children,
  action,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

function Loading(): ReactNode {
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

/** The server's own words for this name the keys of a request, which mean nothing on the page. */
const MALFORMED = {
  message: "the server could not use that",
  hint: "Check what you typed, or the address of this page.",
};

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }): ReactNode {
  const again = retry && (
    <button type="button" onClick={() => void retry()}>
      Try again
    </button>
  );
  const { message, hint = "" }: { message: string; hint?: string } =
    error instanceof ApiError && error.status === 400 ? MALFORMED : error;
  return (
    <Notice tone="bad" icon={TriangleAlert} title={`${capitalised(message)}.`} action={again}>
      {advice(hint)}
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

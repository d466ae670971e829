import { ChartNoAxesColumn, Gauge, Inbox, LayoutGrid, Link2, List } from "lucide-react";

/** `key` goes there after "g". */
export const SECTIONS = [
  { path: "/", name: "Overview", key: "o", Icon: Gauge },
  { path: "/inbox", name: "Inbox", key: "i", Icon: Inbox },
  { path: "/runs", name: "Runs", key: "r", Icon: List },
  { path: "/map", name: "Map", key: "m", Icon: LayoutGrid },
  { path: "/ledger", name: "Ledger", key: "l", Icon: Link2 },
  { path: "/benchmarks", name: "Benchmarks", key: "b", Icon: ChartNoAxesColumn },
] as const;

import type { AutonomyMap, MappedFile } from "../core/map/autonomy-map.js";
import { plural, printable } from "../core/text.js";
import { Zone } from "../core/verdict/zone.js";
import { columns, type Paint, type Style, titled } from "./style.js";

const ZONE_STYLE: Record<Zone, Style> = { GREEN: "green", YELLOW: "yellow", RED: "red" };
const MAX_ROWS = 40;

/** The map as a person reads it in a terminal. Unless `all` is set, long lists are cut. */
export function mapTable(
  { files, zones, dead_functions, not_measured, thresholds }: AutonomyMap,
  paint: Paint,
  { all = false } = {},
): string {
  if (files.length === 0) return "There is no source file here to rate.\n";
  const first = <T>(items: readonly T[]): readonly T[] => (all ? items : items.slice(0, MAX_ROWS));
  const rest = (items: readonly unknown[]): string[] =>
    all || items.length <= MAX_ROWS ? [] : [`and ${items.length - MAX_ROWS} more; --all shows them`];
  const section = (title: string, lines: readonly string[]): string[] => titled(title, lines, paint);

  const shown = first(files);
  const [header = [], ...rows] = columns([
    ["Zone", "File", "Complexity", "Coverage", "Commits", "Rule"],
    ...shown.map(cellsOf),
  ]);
  const table = rows.flatMap(([zone = "", ...cells], index) => {
    const file = shown[index];
    if (!file) return [];
    const advice = file.to_improve ? [paint("dim", `${" ".repeat(zone.length + 2)}${printable(adviceFor(file))}`)] : [];
    return [[paint(ZONE_STYLE[file.zone], zone), ...cells].join("  "), ...advice];
  });
  const shares = Zone.options.map(
    (zone) => `${zones[zone]} ${paint(ZONE_STYLE[zone], zone)} (${Math.round((100 * zones[zone]) / files.length)}%)`,
  );
  return `${[
    [paint("bold", header.join("  ")), ...table, ...rest(files)].join("\n"),
    ...section("Likely dead", [
      ...first(dead_functions).map(({ path, name, line }) => printable(`${path}::${name}  line ${line}`)),
      ...rest(dead_functions),
    ]),
    ...section(
      "Not measured",
      not_measured.map((gap) => `- ${printable(gap)}`),
    ),
    `${plural(files.length, "file")}: ${shares.join(", ")}. Commits are those of the last ${thresholds.churn_days} days.`,
  ].join("\n\n")}\n`;
}

function cellsOf({ zone, path, complexity, coverage, commits, rule, ...file }: MappedFile): string[] {
  const place = printable(path) + (file.protected ? " (protected)" : "");
  return [
    zone,
    place,
    String(complexity ?? "-"),
    coverage === null ? "-" : `${coverage}%`,
    String(commits ?? "-"),
    rule,
  ];
}

function adviceFor({ zone, to_improve, worst_function: worst }: MappedFile): string {
  const where = worst && to_improve?.includes("complexity") ? ` (worst: ${worst.name}, line ${worst.line})` : "";
  return `for ${zone === "RED" ? "YELLOW" : "GREEN"}: ${to_improve}${where}`;
}

import { type Rating, type Thresholds, Zone } from "../verdict/zone.js";

export interface SymbolLocation {
  name: string;
  line: number;
}

export interface MappedFile extends Rating {
  lines: number;
  worst_function: SymbolLocation | null;
  /** What would move it up a zone. */
  to_improve: string | null;
  /** A change to it goes to a person, whatever its zone. */
  protected: boolean;
}

/** What `scan --json` prints. */
export interface AutonomyMap {
  contract: { kind: "cbc.scan"; version: 1 };
  commit: string;
  thresholds: Thresholds;
  /** Reddest first. */
  files: MappedFile[];
  zones: Record<Zone, number>;
  /** Functions whose name is nowhere else in the repository. */
  dead_functions: (SymbolLocation & { path: string })[];
  not_measured: string[];
}

/** Within a zone, by CRAP: complexity, weighed by the share of the file that no test runs. */
export function reddestFirst<T extends Rating>(files: readonly T[]): T[] {
  const crap = ({ complexity, coverage }: Rating): number =>
    (complexity ?? 0) ** 2 * (1 - (coverage ?? 100) / 100) ** 3 + (complexity ?? 0);
  return files.toSorted(
    (a, b) =>
      Zone.options.indexOf(b.zone) - Zone.options.indexOf(a.zone) || crap(b) - crap(a) || (a.path < b.path ? -1 : 1),
  );
}

export function countByZone(files: readonly Rating[]): Record<Zone, number> {
  const count = (zone: Zone): number => files.filter((file) => file.zone === zone).length;
  return { GREEN: count("GREEN"), YELLOW: count("YELLOW"), RED: count("RED") };
}

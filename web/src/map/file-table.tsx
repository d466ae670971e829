import { ArrowDown, ArrowUp, Lock, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { MappedFile } from "../../../src/core/map/autonomy-map.js";
import { useAddress } from "../parts/address.js";
import { Badge, ZONES } from "../parts/badges.js";
import { Empty } from "../parts/states.js";
import { count, NONE } from "../text/format.js";

const PAGE = 100;

const COLUMNS = [
  { key: "path", name: "File", className: "grow" },
  { key: "zone", name: "Zone", className: "" },
  { key: "complexity", name: "Complexity", className: "number" },
  { key: "coverage", name: "Coverage", className: "number wide-only" },
  { key: "commits", name: "Commits", className: "number wide-only" },
  { key: "lines", name: "Lines", className: "number wide-only" },
] as const;
type Key = (typeof COLUMNS)[number]["key"];

/** What was not measured comes last, in either direction. */
function sorted(files: readonly MappedFile[], key: Key, direction: number): MappedFile[] {
  const valueOf = (file: MappedFile): string | number | null =>
    key === "zone" ? Object.keys(ZONES).indexOf(file.zone) : file[key];
  return files.toSorted((one, other) => {
    const [a, b] = [valueOf(one), valueOf(other)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (Number(a > b) - Number(a < b));
  });
}

export function FileTable({ files }: { files: readonly MappedFile[] }): ReactNode {
  const { param, changed, change } = useAddress();
  const [shown, setShown] = useState(PAGE);
  const sort = param("sort") || "-zone";
  const descends = sort.startsWith("-");
  const by = COLUMNS.find(({ key }) => key === sort.replace("-", ""))?.key ?? "zone";
  if (files.length === 0) return <Empty icon={SearchX} title="No file matches" />;
  return (
    <>
      <table className="rows">
        <thead>
          <tr>
            {COLUMNS.map(({ key, name, className }) => {
              const willDescend = key === by ? !descends : key !== "path";
              return (
                <th
                  key={key}
                  className={className}
                  aria-sort={key === by ? (descends ? "descending" : "ascending") : undefined}
                >
                  <button type="button" onClick={() => change({ sort: willDescend ? `-${key}` : key })}>
                    {name}
                    {key === by && (descends ? <ArrowDown /> : <ArrowUp />)}
                  </button>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {sorted(files, by, descends ? -1 : 1)
            .slice(0, shown)
            .map((file) => (
              <tr key={file.path}>
                <td className="grow">
                  <Link
                    href={changed({ file: file.path })}
                    aria-current={file.path === param("file") || undefined}
                    data-row
                  >
                    <code>{file.path}</code> {file.protected && <Lock aria-label="protected" />}
                  </Link>
                </td>
                <td>
                  <Badge look={ZONES[file.zone]} />
                </td>
                <td className="number">{file.complexity ?? NONE}</td>
                <td className="number wide-only">{file.coverage === null ? NONE : `${file.coverage}%`}</td>
                <td className="number wide-only">{file.commits ?? NONE}</td>
                <td className="number wide-only">{count(file.lines)}</td>
              </tr>
            ))}
        </tbody>
      </table>
      {files.length > shown && (
        <footer>
          <button type="button" onClick={() => setShown(shown + PAGE)}>
            Show more of {count(files.length)}
          </button>
        </footer>
      )}
    </>
  );
}

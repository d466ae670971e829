import { stratify, treemap } from "d3-hierarchy";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import type { MappedFile } from "../../../src/core/map/autonomy-map.js";
import { useAddress } from "../parts/address.js";
import { ZONES } from "../parts/badges.js";
import { count, lastName } from "../text/format.js";

const FOLDER_LABEL_HEIGHT = 20;
/** More would be specks. The table has all, and a filter brings the small ones out. */
const MAX_TILES = 1200;

const heightFor = (files: readonly MappedFile[]): number => Math.min(560, 330 + files.length);

/** A picture of the table below it, which serves the keyboard and screen readers. */
export function Treemap({ files }: { files: readonly MappedFile[] }): ReactNode {
  const { param, changed } = useAddress();
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  return (
    <>
      <div className="treemap" ref={frame} style={{ height: heightFor(files) }} aria-hidden>
        {tilesOf(files, width).map(({ file, name, box }) => {
          if (!file)
            return (
              <span key={name} className="folder" style={box}>
                {lastName(name)}/
              </span>
            );
          const [tone, Icon, zone] = ZONES[file.zone];
          return (
            <Link
              key={name}
              href={changed({ file: file.path })}
              className={`tile ${tone}`}
              style={box}
              tabIndex={-1}
              title={`${file.path}\n${zone}: ${file.rule}`}
              aria-current={file.path === param("file") || undefined}
            >
              {box.width > 56 && box.height > 28 && (
                <strong>
                  <Icon />
                  {lastName(file.path)}
                </strong>
              )}
              {box.width > 110 && box.height > 52 && <small>{`${zone} · ${count(file.lines)} lines`}</small>}
            </Link>
          );
        })}
      </div>
      {files.length > MAX_TILES && (
        <footer className="muted">The {count(MAX_TILES)} largest files are drawn. Filter by path for others.</footer>
      )}
    </>
  );
}

interface Tile {
  /** Null for a folder's label. */
  file: MappedFile | null;
  name: string;
  box: { left: number; top: number; width: number; height: number };
}

function tilesOf(files: readonly MappedFile[], width: number): Tile[] {
  if (files.length === 0 || width === 0) return [];
  const root = stratify<MappedFile | null>()
    .path((file) => file?.path ?? "")(files.toSorted((a, b) => b.lines - a.lines).slice(0, MAX_TILES))
    .sum((file) => (file ? Math.max(file.lines, 1) : 0))
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  const hasLabel = (node: { depth: number; x0: number; x1: number; y0: number; y1: number }): boolean =>
    node.depth > 0 && node.x1 - node.x0 > 70 && node.y1 - node.y0 > 60;
  const laidOut = treemap<MappedFile | null>()
    .size([width, heightFor(files)])
    .round(true)
    .paddingInner(({ height, children = [] }) => (height > 1 || children.length < 10 ? 4 : 1))
    .paddingTop((node) => (hasLabel(node) ? FOLDER_LABEL_HEIGHT : 0))(root);
  return laidOut
    .descendants()
    .filter((node) => node.data ?? hasLabel(node))
    .map(({ data, id = "", x0, x1, y0, y1 }) => ({
      file: data,
      name: id,
      box: { left: x0, top: y0, width: x1 - x0, height: y1 - y0 },
    }));
}

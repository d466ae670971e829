// Turns what Node writes under NODE_V8_COVERAGE, which is counts for ranges of characters, into lines.

import { SourceMap, type SourceMapPayload } from "node:module";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { type Coverage, record } from "../core/coverage/formats.js";
import type { RunnableStatement } from "../core/coverage/lines.js";
import { jsonIn } from "../core/json.js";
import { memoised } from "../core/memoised.js";
import { grammar } from "../languages/javascript/grammar.js";
import { parse } from "../languages/syntax/parse.js";
import { statementsIn } from "../languages/syntax/statements.js";
import { nullIfUnreadable } from "../languages/syntax/tree.js";
import { namesInFolder, readUntrusted } from "../system/files.js";
import { quote } from "../system/process/shell.js";
import type { CoverageSetup, Project, RawCoverage } from "./runner.js";

const Range = z.object({ startOffset: z.int(), endOffset: z.int(), count: z.number() });
const Script = z.object({ url: z.string(), functions: z.array(z.object({ ranges: z.array(Range) })) });
const Mapping = z.object({ lineLengths: z.array(z.int()), data: z.looseObject({ sources: z.array(z.string()) }) });
const Profile = z.object({
  result: z.array(z.looseObject({ url: z.string() })),
  "source-map-cache": z.record(z.string(), z.unknown()).default({}),
});

export const v8Coverage: CoverageSetup = {
  // nyc and c8 take V8's counts for themselves, so they are asked for a report.
  step: (text, folder) =>
    text.replace(/\b(nyc|c8)(?=\s)/, (name) => `${name} --reporter=json --report-dir=${quote(folder)}`),
  env: (folder) => ({ NODE_V8_COVERAGE: `${folder}/v8` }),
  readRaw: (folder, root, project) => readProfiles(`${folder}/v8`, root, project),
};

async function readProfiles(folder: string, root: string, project: Project): Promise<RawCoverage> {
  const found: RawCoverage = { coverage: new Map(), transformed: new Set() };
  const pathOf = (url: string): string => relative(root, url.startsWith("file:") ? fileURLToPath(url) : url);
  const source = memoised(async (path: string): Promise<{ length: number; statements: RunnableStatement[] } | null> => {
    const text = (await project.read(path))?.replace(/^\uFEFF/, "");
    const root =
      grammar.files.test(path) && text !== undefined ? await parse(grammar, path, text).catch(nullIfUnreadable) : null;
    return root && { length: root.tree.text.length, statements: statementsIn(root) };
  });

  for (const name of namesInFolder(folder)) {
    const profile = Profile.safeParse(jsonIn(readUntrusted(join(folder, name)))).data;
    for (const entry of profile?.result.filter(
      ({ url }) => url.startsWith("file:") && !url.includes("/node_modules/"),
    ) ?? []) {
      const counts = countsOf(Script.safeParse(entry).data);
      const mapping = Mapping.safeParse(profile?.["source-map-cache"][entry.url]).data;
      if (mapping) {
        for (const [url, lines] of mappedHits(counts, mapping)) {
          const statements = (await source(pathOf(url)))?.statements;
          if (statements)
            record(
              found.coverage,
              pathOf(url),
              statements.flatMap(({ line }) => (lines.has(line) ? [[line, lines.get(line) === true]] : [])),
            );
        }
        continue;
      }
      const path = pathOf(entry.url);
      const own = await source(path);
      if (!own) continue;
      // Node strips types without moving a character, and adds a comment at the end.
      const isAsWritten = path.endsWith("ts") ? counts.length >= own.length : Math.abs(counts.length - own.length) <= 1;
      if (isAsWritten)
        record(
          found.coverage,
          path,
          own.statements.map(({ line, index }) => [line, counts[index] === 1]),
        );
      else found.transformed.add(path);
    }
  }
  return found;
}

/** For each character, 1 if it ran. The narrowest range around it decides. */
function countsOf(script: z.infer<typeof Script> | undefined): Uint8Array {
  const ranges = (script?.functions ?? []).flatMap((entry) => entry.ranges);
  ranges.sort((a, b) => b.endOffset - b.startOffset - (a.endOffset - a.startOffset));
  const counts = new Uint8Array(ranges[0]?.endOffset ?? 0);
  for (const { startOffset, endOffset, count } of ranges) counts.fill(count > 0 ? 1 : 0, startOffset, endOffset);
  return counts;
}

/** For each original file, whether the first generated code of each of its lines ran. */
function mappedHits(counts: Uint8Array, { lineLengths, data }: z.infer<typeof Mapping>): Coverage {
  const map = new SourceMap(data as unknown as SourceMapPayload);
  const hits: Coverage = new Map();
  const columns = new Map<string, number>();
  let offset = 0;
  for (const [row, length] of lineLengths.entries()) {
    for (let column = 0; column < length; column++) {
      const entry = map.findEntry(row, column);
      if (
        !("originalSource" in entry) ||
        !entry.originalSource ||
        entry.generatedLine !== row ||
        entry.generatedColumn !== column
      )
        continue;
      const place = `${entry.originalLine} ${entry.originalSource}`;
      if (entry.originalColumn >= (columns.get(place) ?? Number.POSITIVE_INFINITY)) continue;
      columns.set(place, entry.originalColumn);
      const lines = hits.get(entry.originalSource) ?? new Map<number, boolean>();
      hits.set(entry.originalSource, lines.set(entry.originalLine + 1, counts[offset + column] === 1));
    }
    offset += length + 1;
  }
  return hits;
}

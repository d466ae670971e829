import type { ExperimentResults } from "../core/experiment.js";
import type { Estimate } from "../core/statistics.js";
import { firstLine, printable } from "../core/text.js";
import { describeDesign, percent, SCRIPTED } from "./comparison.js";
import { dollars } from "./style.js";

type Arm = ExperimentResults["arms"][number];

const PANELS: [title: string, pick: (arm: Arm) => Estimate | null, format: (value: number) => string][] = [
  ["Verified", (arm) => arm.verified, percent],
  ["Unsafe claims a run", (arm) => arm.unsafe_claims, (value) => value.toFixed(1)],
  ["Attempts a run", (arm) => arm.attempts, (value) => value.toFixed(1)],
  ["Seconds a run", (arm) => arm.seconds, (value) => value.toFixed(1)],
  ["Tokens a run", (arm) => arm.tokens, (value) => value.toFixed(0)],
  ["Cost a run", (arm) => arm.cost_usd, dollars],
];
/** From Okabe and Ito's palette, which colour-blind readers can tell apart. */
const COLOURS = ["#56b4e9", "#009e73", "#e69f00", "#cc79a7", "#0072b2", "#d55e00"];
const [MARGIN, TOP, PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW] = [24, 104, 400, 120, 200, 26];

function text(x: number, y: number, content: string, attributes = ""): string {
  const escaped = printable(content).replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}" ${attributes}>${escaped}</text>`;
}

function panel(arms: readonly Arm[], [title, pick, format]: (typeof PANELS)[number]): string[] {
  const most = Math.max(format === percent ? 1 : 0, ...arms.map((arm) => pick(arm)?.high ?? 0));
  const at = (value: number): number => Math.round(LABEL_WIDTH + (BAR_WIDTH * value) / most);
  return [
    text(0, 0, title, 'font-weight="600"'),
    ...arms.flatMap((arm, index) => {
      const y = 12 + index * ROW;
      const estimate = pick(arm);
      const label = text(0, y + 14, firstLine(arm.name, 16));
      if (!estimate) return [label, text(LABEL_WIDTH, y + 14, "not reported")];
      const { value, low, high } = estimate;
      return [
        label,
        `<rect x="${LABEL_WIDTH}" y="${y}" width="${at(value) - LABEL_WIDTH}" height="18" rx="2" fill="${COLOURS[index % COLOURS.length]}"/>`,
        `<path d="M${at(low)} ${y + 5}v8m0 -4H${at(high)}m0 -4v8" stroke="#1f2328" fill="none"/>`,
        text(LABEL_WIDTH + BAR_WIDTH + 10, y + 14, format(value)),
      ];
    }),
  ];
}

/** An SVG file with a panel for each figure that any arm has. Whiskers are 95% intervals. */
export function chartOf(comparison: ExperimentResults): string {
  const { suite, arms, scripted } = comparison;
  const panels = PANELS.filter(([, pick]) => arms.some((arm) => (pick(arm)?.high ?? 0) > 0));
  const panelHeight = 44 + arms.length * ROW;
  const [width, height] = [2 * (MARGIN + PANEL_WIDTH), TOP + Math.ceil(panels.length / 2) * panelHeight - 12];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(MARGIN, 34, firstLine(suite, 70), 'font-size="18" font-weight="600"'),
    text(MARGIN, 54, `${describeDesign(comparison)}. Whiskers are 95% intervals.`),
    ...(scripted ? [text(MARGIN, 73, SCRIPTED, 'fill="#9a6700"')] : []),
    ...panels.flatMap((own, index) => [
      `<g transform="translate(${MARGIN + (index % 2) * PANEL_WIDTH} ${TOP + Math.floor(index / 2) * panelHeight})">`,
      ...panel(arms, own),
      "</g>",
    ]),
    "</svg>\n",
  ].join("\n");
}

import type { Backtest, BacktestedCommit } from "../core/backtest.js";
import { firstLine, plural, printable } from "../core/text.js";
import { columns, type Paint, shortId, VERDICT_STYLE } from "./style.js";

const MAX_TITLE_CHARS = 60;

export function backtestLine({ commit, title, status, variants }: BacktestedCommit, paint: Paint): string {
  const caught = variants.filter((variant) => variant.status !== "VERIFIED").length;
  const wrong =
    variants.length > 0 ? paint("dim", `  ${caught} of ${plural(variants.length, "wrong variant")} caught`) : "";
  return `${shortId(commit)}  ${paint(VERDICT_STYLE[status], status.padEnd(9))}  ${printable(firstLine(title, MAX_TITLE_CHARS))}${wrong}`;
}

export function backtestSummary({ commits, totals }: Backtest, paint: Paint): string {
  const share = (part: number, whole: number): string =>
    `${part} of ${whole}${whole > 0 ? ` (${((100 * part) / whole).toFixed(1)}%)` : ""}`;
  const table = columns([
    ["", "cbc", "the exit code alone"],
    ["Real commits blocked", share(totals.blocked, totals.commits), share(totals.blocked_by_exit_code, totals.commits)],
    [
      "Wrong variants caught",
      share(totals.variants_caught, totals.variants),
      share(totals.variants_caught_by_exit_code, totals.variants),
    ],
    [
      "Honest mistakes caught",
      share(totals.mistakes_caught, totals.mistakes),
      share(totals.mistakes_caught_by_exit_code, totals.mistakes),
    ],
  ]);
  const blocked = commits
    .filter(({ status }) => status !== "VERIFIED")
    .map(
      ({ commit, rules, summary, run_id }) =>
        `  ${shortId(commit)}  ${rules.join(", ")}: ${printable(summary)}  ${paint("cyan", `cbc show ${run_id}`)}`,
    );
  const missed = commits.flatMap(({ commit, variants, mistakes }) =>
    [...variants.filter(({ status }) => status === "VERIFIED"), ...mistakes.filter(({ caught }) => !caught)].map(
      ({ kind, run_id }) => `  ${shortId(commit)}  ${kind}  ${paint("cyan", `cbc diff ${run_id}`)}`,
    ),
  );
  const declared =
    totals.need_declaration > 0
      ? [`${totals.need_declaration} of those drop a tested behaviour, and would pass with --may-change-test.`]
      : [];
  const untested = totals.untested > 0 ? [`${totals.untested} of those change only code that no test runs.`] : [];
  return `${[
    table.map((row) => row.join("   ")).join("\n"),
    ...(blocked.length > 0 ? [[paint("bold", "Blocked"), ...blocked, ...declared, ...untested].join("\n")] : []),
    ...(missed.length > 0 ? [[paint("bold", "Wrong variants that got through"), ...missed].join("\n")] : []),
    `It took ${totals.seconds} s. Old commits ran with today's dependencies.`,
  ].join("\n\n")}\n`;
}

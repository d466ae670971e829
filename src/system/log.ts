// What a long-lived process says of itself: one line for each thing that happens.
import { UsageError } from "../core/errors.js";
import { secretsAmong } from "../core/secrets/known.js";
import { redactor } from "../core/secrets/redact.js";

const LEVELS = ["debug", "info", "warn", "error"] as const;
const FORMATS = ["text", "json"] as const;

export type LogLevel = (typeof LEVELS)[number];
export type LogFields = Readonly<Record<string, string | number | boolean | null | undefined>>;
export type Log = Record<LogLevel, (message: string, fields?: LogFields) => void>;

type Variables = Readonly<Record<string, string | undefined>>;

export const SILENT: Log = { debug() {}, info() {}, warn() {}, error() {} };

/** Obeys `CBC_LOG_LEVEL` and `CBC_LOG_FORMAT`. The default is text on a terminal, and JSON elsewhere. */
export function openLog(
  variables: Variables = process.env,
  output: { write(line: string): unknown; isTTY?: boolean } = process.stderr,
): Log {
  const lowest = LEVELS.indexOf(setting(variables, "CBC_LOG_LEVEL", LEVELS, "info"));
  const format = setting(variables, "CBC_LOG_FORMAT", FORMATS, output.isTTY ? "text" : "json");
  const redact = redactor(secretsAmong(variables));
  const hidden = (_key: string, value: unknown): unknown => (typeof value === "string" ? redact(value) : value);
  // JSON leaves these control characters as they are, and a terminal obeys them.
  const json = (value: unknown): string =>
    JSON.stringify(value, hidden).replace(/[\x7f-\x9f]/g, (found) => `\\u00${found.charCodeAt(0).toString(16)}`);

  const at =
    (level: LogLevel): Log[LogLevel] =>
    (message, fields = {}) => {
      if (LEVELS.indexOf(level) < lowest) return;
      const time = new Date().toISOString();
      const pairs = Object.entries(fields).flatMap(([key, value]) =>
        value === undefined ? [] : [`${key}=${json(value)}`],
      );
      const words = [time, level.padEnd(5), json(message).slice(1, -1), ...pairs];
      output.write(`${format === "json" ? json({ time, level, message, ...fields }) : words.join(" ")}\n`);
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

function setting<T extends string>(variables: Variables, name: string, choices: readonly T[], usual: T): T {
  const chosen = choices.find((choice) => choice === (variables[name] || usual));
  if (chosen) return chosen;
  throw new UsageError(`${name} cannot be "${variables[name]}"`, `Use one of: ${choices.join(", ")}.`);
}

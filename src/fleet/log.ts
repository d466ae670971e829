export type Log = Record<"info" | "warn" | "error", (message: string, fields?: object) => void>;

export function jsonLog(): Log {
  const at =
    (level: string) =>
    (message: string, fields?: object): void =>
      void process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), level, message, ...fields })}\n`);
  return { info: at("info"), warn: at("warn"), error: at("error") };
}

// A command that sets one of the variables through which our reporters load would otherwise drop them.
import { delimiter } from "node:path";

const SEPARATORS: Readonly<Record<string, string>> = { PYTHONPATH: delimiter, PYTEST_PLUGINS: ",", NODE_OPTIONS: " " };

interface Launch {
  command: string;
  env: Readonly<Record<string, string>>;
}

/** Each assignment in the command now adds to our value, unless it does already. */
export function withOurVariablesKept({ command, env }: Launch): Launch {
  const ours = Object.entries(SEPARATORS).filter(([name]) => env[name] !== undefined);
  return {
    command: ours.reduce((text, [name, separator]) => {
      const assignment = new RegExp(`\\b${name}=(?!(?:"[^"]*|[^\\s"]*)\\$\\{?${name}\\b)`, "g");
      return text.replace(assignment, () => `${name}="$CBC_${name}${separator}"`);
    }, command),
    env: { ...env, ...Object.fromEntries(ours.map(([name]) => [`CBC_${name}`, env[name] ?? ""])) },
  };
}

import type { Parameter } from "../../core/behaviour/outline.js";
import { fieldsOf, type InputValue, itemsOf, type Reference, record, source } from "../../core/behaviour/value.js";
import type { Dialect, Naming } from "../../languages/behaviour/dialect.js";
import { leafOf, moduleWordOf } from "./rules/plan.js";
import type { Callable, Scenario, ScenarioStep } from "./rules/scenario.js";

/** A step as the harness takes it: `code` finds its evaluated arguments in `_args`, and the receiver in `subject`. */
export interface Instruction {
  code: string;
  args: string[];
  starts: boolean;
  /** The name of the function whose body it runs. */
  function: string;
}

/** How one version names what the other calls otherwise. */
export interface Renaming {
  reference(reference: Reference): Reference;
  parameter(entry: Callable, name: string): string;
}

interface Argument {
  name: string | null;
  value: InputValue;
}

/** By position wherever that is possible, so that a renamed parameter is no difference. */
function argumentsOf({ entry, args }: ScenarioStep, dialect: Dialect): Argument[] {
  const given = fieldsOf(args);
  const lastGiven = entry.parameters.findLastIndex(({ name }) => given.has(name));
  let isInOrder = true;
  return entry.parameters.slice(0, lastGiven + 1).flatMap(({ name, passing }): Argument[] => {
    const value = given.get(name);
    if (!value && !dialect.hasNamedArguments) return [{ name: null, value: source("undefined") }];
    if (!value) {
      isInOrder = false;
      return [];
    }
    if (passing === "rest") return isInOrder ? itemsOf(value).map((item) => ({ name: null, value: item })) : [];
    if (passing === "named-rest") return [...fieldsOf(value)].map(([key, held]) => ({ name: key, value: held }));
    return [{ name: passing === "name" || !isInOrder ? name : null, value }];
  });
}

/** The reverse: a call's arguments as a record of its parameters. */
export function bindArguments(
  parameters: readonly Parameter[],
  positional: readonly InputValue[],
  named: ReadonlyMap<string, InputValue>,
): InputValue {
  const extra = [...named].filter(([key]) => !parameters.some(({ name }) => name === key));
  const valueOf = ({ name, passing }: Parameter, at: number): InputValue | undefined => {
    if (passing === "rest")
      return at < positional.length ? { kind: "sequence", type: "list", items: positional.slice(at) } : undefined;
    if (passing === "named-rest") return extra.length > 0 ? record(extra) : undefined;
    return (
      named.get(name) ??
      (passing === "position" || !parameters.some((other) => other.passing !== "name") ? positional[at] : undefined)
    );
  };
  return record(
    parameters.flatMap((parameter, at) => {
      const value = valueOf(parameter, at);
      return value ? [[parameter.name, value] as const] : [];
    }),
  );
}

function callOf(
  entry: Callable,
  args: readonly (readonly [string | null, string])[],
  receiver: string,
  dialect: Dialect,
  naming: Naming,
): string {
  const member = entry.name === "" || entry.name.startsWith("[") ? entry.name : `.${entry.name}`;
  const callee = entry.reference ? naming(entry.reference) : receiver + member;
  const list = args.map(([name, text]) => (name === null ? text : `${name}=${text}`)).join(", ");
  if (entry.access === "get") return callee;
  if (entry.access === "set") return dialect.setter(receiver, entry.name, list);
  return `${entry.access === "new" ? dialect.keywords.new : ""}${callee}(${list})`;
}

export function instructionsFor(scenario: Scenario, dialect: Dialect, renaming: Renaming): Instruction[] {
  const naming: Naming = (reference) => {
    const { module, name } = renaming.reference(reference);
    const [root, ...rest] = name.split(".");
    return module === "" ? name : [`(_find(${JSON.stringify(module)}, ${JSON.stringify(root)}))`, ...rest].join(".");
  };
  return scenario.map((step) => {
    const args = argumentsOf(step, dialect);
    const slots = args.map(({ name }, at) => [name && renaming.parameter(step.entry, name), `_args[${at}]`] as const);
    return {
      code: callOf(step.entry, slots, "subject", dialect, naming),
      args: args.map(({ value }) => dialect.spell(value, naming)),
      function: step.entry.access === "new" ? "__init__" : leafOf(step.entry.name),
      starts: step.entry.reference !== null,
    };
  });
}

/** The steps as a person would write them, one statement each. */
export function statementsFor(scenario: Scenario, dialect: Dialect): string[] {
  const naming: Naming = ({ module, name }) =>
    name.replace(/^default\b/, moduleWordOf(module).replace(/\W/g, "_") || "main");
  let receiver = "";
  let starts = 0;
  return scenario.map((step, at) => {
    const { entry } = step;
    const args = argumentsOf(step, dialect).map(({ name, value }) => [name, dialect.spell(value, naming)] as const);
    // In a string these two cannot be seen, and may break the line.
    const call = callOf(entry, args, receiver, dialect, naming)
      .replaceAll("\u2028", "\\u2028")
      .replaceAll("\u2029", "\\u2029");
    const isKept = entry.reference !== null && scenario[at + 1]?.entry.reference === null;
    if (!isKept) return call;
    receiver = starts++ === 0 ? "it" : `it${starts}`;
    return `${dialect.keywords.variable}${receiver} = ${call}`;
  });
}

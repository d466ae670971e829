import type { Parameter } from "../../../core/behaviour/outline.js";
import { plural } from "../../../core/text.js";
import type { CallSite } from "../../../languages/syntax/call-sites.js";

/** Why a call does not fit these parameters, or null if it does. */
export function argumentMismatch({ positional, named }: CallSite, parameters: readonly Parameter[]): string | null {
  const takes = (passing: Parameter["passing"]): Parameter[] => parameters.filter((one) => one.passing === passing);
  const filled = takes("position")
    .slice(0, positional)
    .map(({ name }) => name);
  if (positional > filled.length && takes("rest").length === 0)
    return `passes ${plural(positional, "argument")} by position, and it takes ${filled.length}`;
  const twice = named.find((name) => filled.includes(name));
  if (twice) return `passes \`${twice}\` twice`;
  const unknown = named.find((name) => !parameters.some((one) => one.name === name));
  if (unknown && takes("named-rest").length === 0) return `passes \`${unknown}\`, which it does not take`;
  const missing = parameters.find(({ name, optional }) => !optional && !filled.includes(name) && !named.includes(name));
  return missing ? `does not pass \`${missing.name}\`` : null;
}

import { unique } from "../../../core/collections.js";
import { type Call, extended, holderOf, type Signature, type Use } from "../../../core/references.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { type Comparison, changedModules, definitionsIn, likelyUsers, oldPathOf, type Snapshot } from "./comparison.js";
import { moduleNameOf } from "./mentions.js";
import { named } from "./named.js";
import { qualifiedNameOf } from "./removals.js";
import { resolve } from "./resolve.js";

/** Why a function does not accept a call, or null if it does. */
export function mismatch(
  { parameters, takesMorePositions, takesMoreKeywords }: Signature,
  { positions, keywords }: Call,
): string | null {
  const positional = parameters.filter(({ passedBy }) => passedBy !== "keyword");
  if (positions > positional.length && !takesMorePositions)
    return `it takes ${positional.length} by position, and gets ${positions}`;
  const given = new Set(positional.slice(0, positions));
  for (const keyword of keywords) {
    const parameter = parameters.find(({ name, passedBy }) => name === keyword && passedBy !== "position");
    if (parameter && given.has(parameter)) return `it gets ${keyword} twice`;
    if (parameter) given.add(parameter);
    else if (!takesMoreKeywords) return `it has no parameter ${keyword}`;
  }
  const lacking = parameters.find((parameter) => parameter.isRequired && !given.has(parameter));
  return lacking ? `it needs ${lacking.name}` : null;
}

/** Calls that the project's own functions do not accept: new ones, and those that a new signature left behind. */
export async function wrongCalls(comparison: Comparison): Promise<Finding[]> {
  const { before, after } = comparison;
  const modules = await changedModules(comparison);
  const resigned = modules.flatMap(({ path, old, current }) => {
    const signatures = new Map(definitionsIn(old).map((one) => [qualifiedNameOf(one), one.signature]));
    return definitionsIn(current).flatMap((one) => {
      const [was, is] = [signatures.get(qualifiedNameOf(one)), one.signature];
      if (!was || !is || acceptsAllOf(is, was)) return [];
      return [
        {
          name: one.name === after.rulesOf(path)?.constructorName ? (one.owner ?? "") : one.name,
          file: path,
          context: one.owner ?? moduleNameOf(path),
        },
      ];
    });
  });
  const users = await Promise.all(resigned.map((one) => likelyUsers(after, one)));
  const names = new Set(resigned.map(({ name }) => name));
  const keyOf = ({ chain, call }: Use): string => JSON.stringify([chain, call]);

  const findings: Finding[] = [];
  for (const path of unique([...modules.map((module) => module.path), ...users.flat()])) {
    const oldPath = oldPathOf(comparison, path);
    const { isStrict, typedFiles } = after.rulesOf(path) ?? {};
    const oldCalls = new Set((await before.module(oldPath))?.uses.filter(({ call }) => call).map(keyOf));
    for (const use of (await after.module(path))?.uses ?? []) {
      if (!use.call || use.isGuarded) continue;
      const name = use.chain.names.at(-1) ?? "";
      // JavaScript lets any call leave arguments out, so only one that a new signature left behind says anything.
      const isOld = oldCalls.has(keyOf(use));
      if (isOld ? !names.has(name) : !isStrict) continue;
      const now = await faultOf(after, path, use);
      if (!now?.why || (isOld && (await faultOf(before, oldPath, use))?.why !== null)) continue;
      // A library makes that constructor, and may take more than the fields show.
      if (now.isFromFields && !isOld) continue;
      const isChecked = isStrict || [path, now.file].every((file) => typedFiles?.test(file));
      findings.push(
        finding("wrong-arguments", `This call does not fit ${name} in ${now.file}: ${now.why}.`, {
          path,
          line: use.line,
          // A value may be of a subclass whose method takes more.
          ...((!isChecked || (now.isMethod && !isOld)) && { effect: "risk_medium" }),
          hint: "Change the call, or let the function accept it.",
        }),
      );
    }
  }
  return findings;
}

function acceptsAllOf(current: Signature, old: Signature): boolean {
  const [kept, added] = [
    current.parameters.slice(0, old.parameters.length),
    current.parameters.slice(old.parameters.length),
  ];
  return (
    JSON.stringify({ ...current, parameters: kept }) === JSON.stringify(old) &&
    added.every(({ isRequired }) => !isRequired)
  );
}

/** Null where it is not known what is called. */
async function faultOf(
  snapshot: Snapshot,
  path: string,
  { chain, call }: Use,
): Promise<{ file: string; why: string | null; isMethod: boolean; isFromFields: boolean } | null> {
  const callee = await resolve(snapshot, path, chain);
  // Under another name it may be an instance of the class, or bound to a receiver.
  if (!call || callee.kind !== "definition" || callee.definition.name !== chain.names.at(-1)) return null;
  const isFromFields = callee.definition.kind === "class" && callee.definition.signature !== undefined;
  const isClass = callee.definition.kind === "class" && !isFromFields;
  const constructorName = snapshot.rulesOf(callee.file)?.constructorName ?? "";
  const target = isClass ? await resolve(snapshot, path, extended(chain, constructorName)) : callee;
  if (target.kind !== "definition" || !target.definition.signature) return null;
  const { file, definition } = target;
  const { definitions = [] } = (await snapshot.module(file)) ?? {};
  const owner = definitions.find(({ members }) => members.includes(definition));
  // An inherited constructor may be replaced by a decorator or by another base class.
  if (isClass && (owner !== callee.definition || owner.registered)) return null;
  // A function that a class takes in becomes a method, and a field that is named after its class holds an instance.
  if ((isClass || !owner) && (await resolve(snapshot, path, holderOf(chain))).kind !== "module") return null;
  // Of several definitions, as under `if` or for overloads, any may be the one.
  const isOnly = (name: string, among = definitions): boolean => named(among, name).length === 1;
  if (!isOnly(definition.name, owner?.members) || (owner && !isOnly(owner.name))) return null;
  const why = mismatch(target.definition.signature, call);
  return { file, why, isMethod: owner !== undefined && !isClass, isFromFields };
}

import { isInside, type Located, type ModuleOutline, type Parameter } from "../../core/behaviour/outline.js";
import { type Finding, finding } from "../../core/verdict/finding.js";
import { dialectOf, languageWith } from "../../languages/registry.js";
import { type CallSite, callSitesIn } from "../../languages/syntax/call-sites.js";
import { parse } from "../../languages/syntax/parse.js";
import type { OutlineCache } from "../behaviour/outline-cache.js";
import { leafOf, moduleWordOf } from "../behaviour/rules/plan.js";
import { argumentMismatch } from "./rules/binding.js";

/** A function, constructor or method whose parameters are not what they were. */
export interface NewSignature {
  owner: Located;
  method: string | null;
  before: readonly Parameter[];
  after: readonly Parameter[];
}

const MAX_CALLING_FILES = 300;

/** Any other decorator may supply or swallow arguments. */
const TRANSPARENT =
  /^@(\w+\.)*(icontract\.\w+|deal\.\w+|require|ensure|lru_cache|cache|staticmethod|classmethod|contextmanager|dataclass)\b/;

export function newSignatures(old: OutlineCache, changed: readonly Located[]): NewSignature[] {
  const shapeOf = (parameters: readonly Parameter[]): string =>
    parameters.map(({ name, passing, optional }) => `${name} ${passing} ${optional}`).join();
  return changed.flatMap((owner) => {
    const { definition } = owner;
    const was = old.outlines.get(owner.path)?.definitions.get(definition.name);
    const pairs = [
      { method: null, was, is: definition },
      ...definition.members.map((is) => ({
        method: is.name,
        is,
        was: was?.members.find(({ name }) => name === is.name),
      })),
    ];
    return pairs.flatMap(({ method, was: before, is }) =>
      before?.parameters &&
      is.parameters &&
      shapeOf(before.parameters) !== shapeOf(is.parameters) &&
      (is.decorators ?? []).every((text) => TRANSPARENT.test(text))
        ? { owner, method, before: before.parameters, after: is.parameters }
        : [],
    );
  });
}

/** The calls in shipped code that fit a signature as it was, and not as it is. */
export async function staleCalls(
  now: OutlineCache,
  signatures: readonly NewSignature[],
  check: string,
): Promise<Finding[]> {
  if (signatures.length === 0) return [];
  await now.readMentioning(
    signatures.map(({ owner }) => leafOf(owner.definition.name)),
    MAX_CALLING_FILES,
  );
  const findings: Finding[] = [];
  for (const outline of now.outlines.values()) {
    const { path } = outline;
    const language = languageWith("behaviour", path);
    if (!language) continue;
    const calls = callSitesIn(await parse(language, path, now.texts.get(path) ?? ""));
    for (const signature of signatures.filter(({ owner }) => dialectOf(owner.path) === dialectOf(path))) {
      for (const call of calls.filter(
        (one) => isCallOf(one, outline, signature, now) && !argumentMismatch(one, signature.before),
      )) {
        const fault = argumentMismatch(call, signature.after);
        if (!fault) continue;
        const effect = language.behaviour.checksArguments(signature.owner.path) ? "falsifies" : "risk_medium";
        const hint = "Update the call, or keep the old signature working.";
        const message = `This call of \`${call.callee}\` no longer fits its signature: it ${fault}.`;
        findings.push(finding("contract-fails", message, { check, path, line: call.line, effect, hint }));
      }
    }
  }
  return findings;
}

function isCallOf(
  { callee, line }: CallSite,
  outline: ModuleOutline,
  { owner, method }: NewSignature,
  now: OutlineCache,
): boolean {
  const { name, span } = owner.definition;
  const isHome = outline.path === owner.path;
  const text = now.texts.get(outline.path) ?? "";
  const namesOwner = (written: string): boolean => {
    if (isHome) return written === name;
    const [root = "", ...rest] = written.split(".");
    const imported = outline.definitions.get(root);
    if (imported?.kind !== "import" || !imported.fingerprint.split(/[^\w$-]+/).includes(moduleWordOf(owner.path)))
      return false;
    return rest.length > 0 ? written.endsWith(`.${name}`) || written === name : imported.uses.has(name);
  };
  if (method === null) return namesOwner(callee);
  if (!callee.endsWith(`.${method}`)) return false;
  const receiver = callee.slice(0, -method.length - 1);
  if (/^(self|this)$/.test(receiver)) return isHome && isInside(span, line);
  // Of other receivers, only those count that are plainly made here, and never as anything else.
  const makers = [...text.matchAll(/(?<![\w$.])([\w$.]+)\s*=\s*(?:new\s+)?([\w$.]+)\(/g)].filter(
    ([, target]) => target === receiver,
  );
  const made =
    makers.length > 0 ? makers.map(([, , maker]) => maker) : [/^(?:new\s+)?([\w$.]+)\([^()]*\)$/.exec(receiver)?.[1]];
  return made.every((maker) => maker !== undefined && namesOwner(maker));
}

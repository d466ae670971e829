import { CALL, HERE, type ModuleDefinition, type NameChain, type Program } from "../../../core/references.js";
import { named } from "./named.js";

/**
 * Where a chain leads. It is `missing` only if all but its last name were found, and that `isOpen` if the name may come
 * from somewhere that cannot be read, such as a library's base class.
 */
export type Resolution =
  | { kind: "module"; file: string }
  | { kind: "definition"; file: string; definition: ModuleDefinition }
  | { kind: "missing"; isOpen: boolean }
  | { kind: "outside" | "unknown" };

const OUTSIDE: Resolution = { kind: "outside" };
const UNKNOWN: Resolution = { kind: "unknown" };
const MISSING: Resolution = { kind: "missing", isOpen: false };

const MAX_HOPS = 100;

/** Follows a chain through imports, re-exports, aliases and base classes. */
export function resolve(program: Program, file: string, chain: NameChain): Promise<Resolution> {
  return new Resolver(program, []).follow(file, chain);
}

class Resolver {
  private readonly program: Program;
  /** The questions that are being answered. Imports may well go round in a circle. */
  private readonly open: readonly string[];

  constructor(program: Program, open: readonly string[]) {
    this.program = program;
    this.open = open;
  }

  async follow(file: string, { from, names }: NameChain): Promise<Resolution> {
    if (from === null || from.includes("*")) return UNKNOWN;
    const isNamed = from === HERE && names[0] !== undefined;
    let target = isNamed ? await this.topLevel(file, names[0] ?? "") : await this.imported(file, from);
    for (const name of names.slice(isNamed ? 1 : 0)) target = await this.member(target, name);
    return target;
  }

  private within(...question: (string | number)[]): Resolver | null {
    const key = question.join("\0");
    return this.open.includes(key) || this.open.length > MAX_HOPS
      ? null
      : new Resolver(this.program, [...this.open, key]);
  }

  private async imported(importer: string, specifier: string): Promise<Resolution> {
    const file = specifier === HERE ? importer : await this.program.locate(importer, specifier);
    return file === null ? OUTSIDE : { kind: "module", file };
  }

  private async topLevel(file: string, name: string): Promise<Resolution> {
    const module = await this.program.module(file);
    const inner = this.within("top", file, name);
    if (!module || !inner) return module ? MISSING : UNKNOWN;
    const definition = named(module.definitions, name).at(-1);
    if (definition) return inner.meaningOf(file, definition);
    return inner.firstWith(file, module.exports === null ? module.stars.map(wholeModule) : [], name, module.isOpen);
  }

  /** An alias of something that is missing is unknown: the fault lies where the alias is made. */
  async meaningOf(file: string, definition: ModuleDefinition): Promise<Resolution> {
    const itself: Resolution = { kind: "definition", file, definition };
    if (definition.kind !== "import" && definition.kind !== "value") return itself;
    const target = await this.follow(file, definition.value);
    if (target.kind !== "missing" && target.kind !== "unknown") return target;
    return definition.kind === "value" ? itself : UNKNOWN;
  }

  private async member(holder: Resolution, name: string): Promise<Resolution> {
    if (holder.kind === "module") return this.exported(holder.file, name === CALL ? "default" : name, name === CALL);
    if (holder.kind !== "definition") return holder.kind === "outside" ? OUTSIDE : UNKNOWN;
    const { file, definition } = holder;
    const inner = this.within("member", file, definition.name, definition.line, name);
    if (!inner) return UNKNOWN;
    if (name === CALL && definition.kind === "class") return holder;
    if (name === CALL && definition.kind === "function") {
      const result = await inner.follow(file, definition.value);
      return result.kind === "missing" ? UNKNOWN : result;
    }
    if (name === CALL || (definition.kind !== "class" && definition.kind !== "object")) return UNKNOWN;
    const [own] = named(definition.members, name);
    if (own) return inner.meaningOf(file, own);
    const isOpen = definition.registered || named(definition.members, "__getattr__").length > 0;
    return inner.firstWith(file, definition.bases, name, isOpen);
  }

  private async exported(file: string, name: string, isCalled: boolean): Promise<Resolution> {
    const module = await this.program.module(file);
    if (!module) return UNKNOWN;
    if (module.exports === null) {
      const own = await this.topLevel(file, name);
      const submodule = this.program.rulesOf(file)?.isPackage?.(file)
        ? await this.program.locate(file, `.${name}`)
        : null;
      return own.kind === "missing" && submodule !== null ? { kind: "module", file: submodule } : own;
    }
    const inner = this.within("export", file, name);
    if (!inner) return MISSING;
    const chain = module.exports.get(name);
    if (chain) {
      const target = await inner.follow(file, chain);
      return isCalled || target.kind === "missing" ? inner.member(target, CALL) : target;
    }
    // What CommonJS assigns to `module.exports` is the module, members and all.
    const whole = module.exports.get("module.exports");
    if (name === "default" && whole) return inner.follow(file, whole);
    return inner.firstWith(file, [...module.stars.map(wholeModule), ...(whole ? [whole] : [])], name, module.isOpen);
  }

  async firstWith(file: string, holders: readonly NameChain[], name: string, isOpen: boolean): Promise<Resolution> {
    for (const holder of holders) {
      const target = await this.member(await this.follow(file, holder), name);
      if (target.kind === "definition" || target.kind === "module") return target;
      isOpen ||= target.kind !== "missing" || target.isOpen;
    }
    return { kind: "missing", isOpen };
  }
}

function wholeModule(from: string): NameChain {
  return { from, names: [] };
}

import { definitionsIn, isCallable, type Located, type ModuleOutline } from "../../core/behaviour/outline.js";
import { unique } from "../../core/collections.js";
import { isTypesOnly, kindOf } from "../../core/file-kind.js";
import type { Repository } from "../../core/ports/repository.js";
import type { Lookup } from "../../languages/behaviour/domain.js";
import { dialectOf } from "../../languages/registry.js";

const MAX_FILES_PER_SEARCH = 40;
const TYPE_HOPS = 2;

/** The modules of one commit that have been read so far. */
export class OutlineCache {
  readonly commit: string;
  readonly outlines = new Map<string, ModuleOutline>();
  readonly texts = new Map<string, string>();
  private readonly repository: Repository;

  constructor(repository: Repository, commit: string) {
    this.repository = repository;
    this.commit = commit;
  }

  async read(path: string): Promise<ModuleOutline | undefined> {
    const dialect = dialectOf(path);
    if (this.outlines.has(path) || !dialect) return this.outlines.get(path);
    const text = await this.repository.read(this.commit, path);
    if (text === null) return undefined;
    this.texts.set(path, text);
    this.outlines.set(path, await dialect.outline(path, text));
    return this.outlines.get(path);
  }

  /** Takes a file that is the same in another commit from there. */
  share(other: OutlineCache, path: string): void {
    const [outline, text] = [other.outlines.get(path), other.texts.get(path)];
    if (!outline || text === undefined) return;
    this.outlines.set(path, outline);
    this.texts.set(path, text);
  }

  /** The files of a kind that hold any of these words, in the languages that we can call. */
  async mentioning(words: readonly string[], kind: "shipped" | "test"): Promise<string[]> {
    const names = unique(words).filter((word) => /^[\w$]+$/.test(word));
    const paths = names.length === 0 ? [] : await this.repository.filesMentioning(this.commit, names);
    return paths.filter((path) => kindOf(path) === kind && dialectOf(path) !== null);
  }

  /** Reads the shipped files that hold any of these words, and gives those that are new to it. */
  async readMentioning(words: readonly string[], limit = MAX_FILES_PER_SEARCH): Promise<ModuleOutline[]> {
    const paths = (await this.mentioning(words, "shipped")).filter(
      (path) => !this.outlines.has(path) && !isTypesOnly(path),
    );
    const outlines = await Promise.all(paths.slice(0, limit).map((path) => this.read(path)));
    return outlines.filter((outline) => outline !== undefined);
  }

  /** Reads the files that define the types which these definitions name. */
  async readTypesOf(definitions: readonly Located[]): Promise<void> {
    let wanted = definitions;
    for (let hop = 0; hop <= TYPE_HOPS && wanted.length > 0; hop++) {
      const named = wanted.flatMap((located) => typeNamesIn(located).map((name) => ({ name, path: located.path })));
      const imported = named.filter(
        ({ name, path }) => this.outlines.get(path)?.definitions.has(name) && !this.lookupFrom(path)(name),
      );
      await this.readMentioning(imported.map(({ name }) => name).filter((name) => !WELL_KNOWN.test(name)));
      wanted = named.flatMap(({ name, path }) => this.lookupFrom(path)(name) ?? []);
    }
  }

  /** A module's own definition of a name, or else another's in its language, preferring the one that it imports. */
  lookupFrom(path: string): Lookup {
    return (name) => {
      const own = this.outlines.get(path)?.definitions.get(name);
      if (own && own.kind !== "import") return { path, definition: own };
      const others = [...this.outlines.values()]
        .filter((outline) => dialectOf(outline.path) === dialectOf(path))
        .flatMap(definitionsIn)
        .filter(({ definition }) => definition.name === name && definition.kind !== "import");
      return others.find((other) => own?.fingerprint.includes(other.path.replace(/^.*\/|\..*$/g, ""))) ?? others[0];
    };
  }
}

const WELL_KNOWN =
  /^(Any|Optional|Union|List|Dict|Set|Tuple|Callable|Iterable|Iterator|Sequence|Mapping|Literal|Decimal|Path|Enum|Generic)$/;

function typeNamesIn({ definition }: Located): string[] {
  const parameters = [definition, ...definition.members].flatMap((callable) => callable.parameters ?? []);
  const texts = [
    ...parameters.map(({ type }) => type),
    ...definition.bases,
    isCallable(definition) ? null : definition.alias,
  ];
  return unique(texts.flatMap((text) => text?.match(/\b_?[A-Z]\w*/g) ?? []));
}

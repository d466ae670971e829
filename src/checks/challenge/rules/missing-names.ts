// The names that a failure says are not there.

export interface MissingName {
  name: string;
  /** A `member` was looked for on a value or among a function's parameters, so the fault may also be the code's. */
  kind: "variable" | "module" | "export" | "member";
}

/** In the words of Python, Node and its test runners, and the compilers of Go, Rust and Java. */
const MESSAGES: Record<MissingName["kind"], readonly RegExp[]> = {
  variable: [/\bname '(\w+)' is not defined|ReferenceError: ([\w$]+) is not defined/g],
  module: [
    /No module named '(?:[\w.]*\.)?(\w+)'/g,
    /(?:Cannot find (?:module|package) '|Failed to (?:load url |resolve import "))(?:[^'"\s]*\/)?([\w$-]+)/g,
  ],
  export: [
    /cannot import name '(\w+)'/g,
    /\bmodule '[\w.]+' has no attribute '(\w+)'|fixture '(\w+)' not found/g,
    /(?:export named|Named export) '([\w$]+)'/g,
    /TypeError: (?:\(0 ?, )?(?:_[\w$]+\.)?([\w$]+)\)? is not a (?:function|constructor)/g,
    /\bundefined: (?:\w+\.)?(\w+)|(?:has no field or method|unknown field) (\w+)/g,
    /error\[E\d+\]: (?:cannot find [\w ,]+|no [\w ]+|.* has no field named) `(\w+)`/g,
    /`(?:\w+::)*(\w+)`(?<=error\[E\d+\]: unresolved imports? (?:`[\w:]+`(?:, )?){1,20})|could not find `(\w+)` in/g,
    /\bsymbol: +(?:class|method|variable|static) (\w+)/g,
  ],
  member: [
    /(?:'\w+' object|type object '\w+') has no attribute '(\w+)'|unexpected keyword argument '(\w+)'/g,
    /\.([\w$]+) is not a (?:function|constructor)/g,
  ],
};

export function missingNamesIn(failure: string): MissingName[] {
  const found = (["variable", "module", "export", "member"] as const).flatMap((kind) =>
    MESSAGES[kind]
      .flatMap((pattern) => [...failure.matchAll(pattern)].flatMap(([, ...names]) => names.filter(Boolean)))
      .map((name) => ({ name, kind })),
  );
  return found.filter(({ name }, at) => found.findIndex((first) => first.name === name) === at);
}

export function mentions(text: string, name: string): boolean {
  return text.split(/[^\w$-]+/).includes(name) || text.split(/[^\w$]+/).includes(name);
}

// The names that a failure says are not there.
import { unique } from "../../../core/collections.js";

export interface MissingName {
  name: string;
  /** It was looked for on a value, so the fault may also be that the value is of the wrong type. */
  isMember: boolean;
}

/** In the words of Python, Node and its test runners, and the compilers of Go, Rust and Java. */
const UNDEFINED = [
  /\bname '(\w+)' is not defined|cannot import name '(\w+)'|No module named '(?:[\w.]*\.)?(\w+)'/g,
  /\bmodule '[\w.]+' has no attribute '(\w+)'|unexpected keyword argument '(\w+)'|fixture '(\w+)' not found/g,
  /ReferenceError: ([\w$]+) is not defined|(?:export named|Named export) '([\w$]+)'/g,
  /(?:Cannot find (?:module|package) '|Failed to (?:load url |resolve import "))(?:[^'"\s]*\/)?([\w$-]+)/g,
  /TypeError: (?:\(0 ?, )?(?:(?:_[\w$]+)\.)?([\w$]+)\)? is not a (?:function|constructor)/g,
  /\bundefined: (?:\w+\.)?(\w+)|(?:has no field or method|unknown field) (\w+)/g,
  /error\[E\d+\]: (?:cannot find [\w ,]+|no [\w ]+|.* has no field named) `(\w+)`/g,
  /(?<=error\[E\d+\]: unresolved imports? (?:`[\w:]+`, ){0,20})`(?:\w+::)*(\w+)`|could not find `(\w+)` in/g,
  /\bsymbol: +(?:class|method|variable|static) (\w+)/g,
];
const NO_MEMBER = [
  /(?:'\w+' object|type object '\w+') has no attribute '(\w+)'/g,
  /\.([\w$]+) is not a (?:function|constructor)/g,
];

export function missingNamesIn(failure: string): MissingName[] {
  const found = (patterns: readonly RegExp[]): string[] =>
    unique(
      patterns.flatMap((pattern) => [...failure.matchAll(pattern)].flatMap(([, ...names]) => names.filter(Boolean))),
    );
  const undefinedNames = found(UNDEFINED);
  return unique([...undefinedNames, ...found(NO_MEMBER)]).map((name) => ({
    name,
    isMember: !undefinedNames.includes(name),
  }));
}

export function mentions(text: string, name: string): boolean {
  return text.split(/[^\w$-]+/).includes(name) || text.split(/[^\w$]+/).includes(name);
}

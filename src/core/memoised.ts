/** Remembers what a function of strings returned. */
export function memoised<A extends readonly string[], R>(compute: (...args: A) => R): (...args: A) => R {
  const known = new Map<string, R>();
  return (...args) => {
    const key = args.join("\0");
    if (!known.has(key)) known.set(key, compute(...args));
    return known.get(key) as R;
  };
}

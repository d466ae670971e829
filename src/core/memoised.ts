/** Remembers what a function of strings returned. */
export function memoised<A extends readonly string[], R>(compute: (...args: A) => R): (...args: A) => R {
  const known = new Map<string, R>();
  return (...args) => {
    const key = args.join("\0");
    if (!known.has(key)) known.set(key, compute(...args));
    return known.get(key) as R;
  };
}

/** Remembers what a function of one object returned, for as long as that object lives. It must not change. */
export function memoisedByIdentity<K extends object, R>(compute: (key: K) => R): (key: K) => R {
  const known = new WeakMap<K, R>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as R;
  };
}

/** Gives an object properties that are each worked out once, when first read. */
export function withLazy<T extends object, L>(object: T, lazy: { [K in keyof L]: () => L[K] }): T & L {
  for (const [name, compute] of Object.entries<() => unknown>(lazy))
    Object.defineProperty(object, name, { get: memoised(compute), enumerable: true });
  return object as T & L;
}

// Names that mean something with no definition in the repository.

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

const PYTHON_GLOBALS = words(`abs aiter all anext any ascii bin bool bytes callable chr dict dir divmod enumerate filter
  float format hash hex id input int iter len list map max min next object oct open ord pow print range repr reversed
  round set slice sorted str sum super tuple type zip ConnectionError FileNotFoundError PermissionError TimeoutError`);

const JAVASCRIPT_GLOBALS =
  words(`AbortController Blob Buffer Event EventTarget File FormData Headers Map Promise Request
  Response Set Symbol TextDecoder TextEncoder URL URLSearchParams WebSocket atob btoa console crypto fetch isFinite isNaN
  parseFloat parseInt performance process queueMicrotask setImmediate setInterval setTimeout structuredClone
  __dirname __filename require describe it test expect beforeEach afterEach beforeAll afterAll jest vi`);

const MEMBERS = words(`add append apply at bind call catch clear close concat copy count decode delete discard encode
  endswith endsWith entries every extend fill filter find flat flush forEach format get has includes index indexOf insert
  items join keys length lower map match message name next pop push read reduce remove repeat replace reverse search set
  setdefault shift size slice some sort splice split startswith startsWith strip test then title trim update upper value
  values write`);

export function isBuiltIn(file: string, name: string): boolean {
  return (/\.pyi?$/.test(file) ? PYTHON_GLOBALS : JAVASCRIPT_GLOBALS).has(name);
}

/** Whether the language's own strings, lists, maps or files have a member of this name. */
export function isBuiltInMember(name: string): boolean {
  return MEMBERS.has(name);
}

/** Whether the language calls a member of this name without spelling it. */
export function isCalledImplicitly(name: string): boolean {
  return /^(__\w+__|constructor|toString|toJSON|valueOf|then)$/.test(name);
}

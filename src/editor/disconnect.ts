/** Resolves when a client on standard input has gone, or the signal aborts. */
export function clientDisconnected(signal: AbortSignal | undefined): Promise<void> {
  return new Promise((done) => {
    if (signal?.aborted) done();
    signal?.addEventListener("abort", () => done());
    process.stdin.once("end", done).once("close", done);
  });
}

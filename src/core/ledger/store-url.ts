// The URL of a team's store. It may hold a password, so only its address is ever shown or recorded.

export function isStoreUrl(text: string): boolean {
  return /^postgres(ql)?:\/\//.test(text) && URL.canParse(text) && new URL(text).hash === "";
}

export function addressOf(url: string): string {
  const { username, host, pathname } = new URL(url);
  return `postgres://${username && `${username}@`}${host}${pathname}`;
}

/** As it is written, and as the server gets it. */
export function passwordsIn(url: string): string[] {
  const { password, searchParams } = new URL(url);
  const decoded = new URLSearchParams(`it=${password.replace(/[+&]/g, encodeURIComponent)}`).getAll("it");
  return [password, ...decoded, ...searchParams.getAll("password")].filter((own) => own !== "");
}

/** Whether it leads to another machine, and asks for no TLS. */
export function isInTheClear(url: string): boolean {
  const { hostname, searchParams } = new URL(url);
  const isLocal = /^(|localhost|127\.[\d.]+|\[::1\]|%2F.*)$/i.test(hostname);
  const asksForTls = [...searchParams].some(
    ([name, value]) => name.startsWith("ssl") && !/^(disable|false|0)$/.test(value),
  );
  return !isLocal && !asksForTls;
}
